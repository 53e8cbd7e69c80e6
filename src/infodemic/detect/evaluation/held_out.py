from infodemic.detect.evaluation.metrics import HeldOut  # noqa: F401
