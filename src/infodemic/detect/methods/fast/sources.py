from infodemic.detect.methods.fast.algorithm import Source  # noqa: F401
