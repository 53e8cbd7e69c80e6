from infodemic.quality.cleansing.estimators import FrozenTurnoverSettings  # noqa: F401
