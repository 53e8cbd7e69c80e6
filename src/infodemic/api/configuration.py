"""Sorting a command's keywords, and the keys of its TOML file, into checked settings."""

import os
import tomllib
from pathlib import Path
from typing import Any

from infodemic.data.options import ReadOptions
from infodemic.errors import InputError
from infodemic.methods import DEFAULT, find_method
from infodemic.methods.interface import Command, Method
from infodemic.settings import MethodSettings


def configure(
    command: Command, given: dict[str, Any], config: str | os.PathLike[str] | None
) -> tuple[Method, MethodSettings, ReadOptions]:
    """What is given directly wins over the file."""
    values = (_read_toml(Path(config)) if config else {}) | {k: v for k, v in given.items() if v is not None}
    method = find_method(str(values.pop("method", DEFAULT)), command)
    reading = {key: values.pop(key) for key in ReadOptions.model_fields if key in values}
    return (
        method,
        method.settings.parse(values, f"--method {method.name}"),
        ReadOptions.parse(reading, command),
    )


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"--config {path}: expected a TOML file of settings, such as `seed = 1` ({error}).") from None
    return {key.replace("-", "_"): value for key, value in values.items()}
