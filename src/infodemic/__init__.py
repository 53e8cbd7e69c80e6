"""Detect misinformation on a new topic before that topic has labels."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from infodemic.detect.estimator import MisinfoClassifier as MisinfoClassifier
    from infodemic.public import *  # noqa: F403
    from infodemic.public import open as open
else:
    # The names load on first use, so that the command is already running when a Ctrl-C comes during its imports.

    _APART = {"MisinfoClassifier": "infodemic.detect.estimator"}  # the others need not wait for scikit-learn,
    _APART |= dict.fromkeys(("load", "score", "evaluate"), "infodemic.workflows.scoring")  # nor these for the others

    def __getattr__(name: str) -> Any:
        if name in _APART:
            return getattr(importlib.import_module(_APART[name]), name)
        public = importlib.import_module("infodemic.public")
        if name == "__all__":
            return ["MisinfoClassifier", *public.__all__]
        if name in (*public.__all__, *public.ALSO_PUBLIC, "__version__"):
            return getattr(public, name)
        raise AttributeError(f"module 'infodemic' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "open"]
