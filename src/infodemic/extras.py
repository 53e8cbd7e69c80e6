"""Packages that only some commands need."""

import importlib
from types import ModuleType

from infodemic.errors import InfodemicError


def install_command(extra: str) -> str:
    return f'`pip install "infodemic[{extra}]"`, or `pip install ".[{extra}]"` in the project folder'


def import_extra(module: str, extra: str, what: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ImportError:
        raise InfodemicError(f"{what} needs {module}, which is not installed. Run {install_command(extra)}.") from None
