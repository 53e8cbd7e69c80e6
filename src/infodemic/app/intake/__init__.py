"""The page on which files are added, runs are started and results are downloaded."""

from infodemic.app.intake.routes import ASSETS, add_intake

__all__ = ["ASSETS", "add_intake"]
