from infodemic.detect.exporting.distilling import LEAST_TO_DISTIL, cascade_margins  # noqa: F401
