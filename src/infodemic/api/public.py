"""The names that `import infodemic` gives."""

from importlib.metadata import version

from infodemic.api import datasets
from infodemic.api.auditing import audit
from infodemic.api.cleansing import Cleansing, cleanse
from infodemic.api.exporting import export
from infodemic.api.fitting import adapt, train
from infodemic.api.folders import score_folder
from infodemic.api.scoring import evaluate, load, score
from infodemic.api.servers import export_labels, review, serve
from infodemic.errors import CollapseError, InfodemicError, InputError, ModelError
from infodemic.evaluation.summary import Evaluation
from infodemic.models.detector import Detector

__version__ = version("infodemic")
__all__ = [
    "Cleansing",
    "CollapseError",
    "Detector",
    "Evaluation",
    "InfodemicError",
    "InputError",
    "ModelError",
    "adapt",
    "audit",
    "cleanse",
    "datasets",
    "evaluate",
    "export",
    "export_labels",
    "load",
    "review",
    "score",
    "score_folder",
    "serve",
    "train",
]
