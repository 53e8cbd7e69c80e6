from infodemic.detect.evaluation.intervals import Share, change_p_value, powered_share  # noqa: F401
