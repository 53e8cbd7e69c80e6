from infodemic.detect.shift.correction import EM_BOUNDS, em_prevalence  # noqa: F401
