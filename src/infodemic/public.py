"""The names that `import infodemic` gives."""

from importlib.metadata import version

from infodemic.app.reviewing import export_labels, review
from infodemic.app.serving import serve
from infodemic.asking.readers import ChatHints
from infodemic.claims.matching import Match
from infodemic.detect.detector import Detector
from infodemic.detect.evaluation.summary import Evaluation
from infodemic.errors import CollapseError, InfodemicError, InputError, ModelError, ServerError
from infodemic.records.fact_checks import FactCheck
from infodemic.workflows import datasets
from infodemic.workflows.adapting import adapt, triage
from infodemic.workflows.asking import Asked, ask
from infodemic.workflows.auditing import audit
from infodemic.workflows.cleansing import Cleansing, cleanse
from infodemic.workflows.editing import Edit
from infodemic.workflows.exporting import export
from infodemic.workflows.folders import score_folder
from infodemic.workflows.matching import match
from infodemic.workflows.publishing import Triage
from infodemic.workflows.scoring import evaluate, load, score
from infodemic.workflows.spreading import spread
from infodemic.workflows.training import train
from infodemic.workflows.workspace import Workspace, run_summary
from infodemic.workflows.workspace import open as open

__version__ = version("infodemic")
__all__ = [
    "Asked",
    "ChatHints",
    "Cleansing",
    "CollapseError",
    "Detector",
    "Edit",
    "Evaluation",
    "FactCheck",
    "InfodemicError",
    "InputError",
    "Match",
    "ModelError",
    "ServerError",
    "Triage",
    "Workspace",
    "adapt",
    "ask",
    "audit",
    "cleanse",
    "datasets",
    "evaluate",
    "export",
    "export_labels",
    "load",
    "match",
    "review",
    "run_summary",
    "score",
    "score_folder",
    "serve",
    "spread",
    "train",
    "triage",
]
ALSO_PUBLIC = ["open"]
"""`from infodemic import *` leaves these out, since they would hide Python's own."""
