"""Packages that only some commands need."""

import importlib
import importlib.util
from types import ModuleType

from infodemic.errors import InfodemicError


def install_command(extra: str) -> str:
    return f'`pip install "infodemic[{extra}]"`, or `pip install ".[{extra}]"` in the project folder'


def require_extra(module: str, extra: str, what: str) -> None:
    """Check that a package is there, without the time that importing it takes."""
    if not importlib.util.find_spec(module):
        raise InfodemicError(f"{what} needs {module}, which is not installed. Run {install_command(extra)}.")


def import_extra(module: str, extra: str, what: str) -> ModuleType:
    require_extra(module, extra, what)
    return importlib.import_module(module)
