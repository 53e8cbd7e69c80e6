"""Sorting a command's keywords, and the keys of its TOML file, into checked settings."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from infodemic.detect.methods import DEFAULT
from infodemic.errors import InputError, listing
from infodemic.settings import MethodSettings, option_name
from infodemic.sources.options import ReadOptions


class Choice(Protocol):
    """One of a command's values of `--method`."""

    @property
    def name(self) -> str: ...

    @property
    def settings(self) -> type[MethodSettings]: ...


Chosen = TypeVar("Chosen", bound=Choice)


def configure(
    choices: Mapping[str, Chosen], given: dict[str, Any], config: str | os.PathLike[str] | None
) -> tuple[Chosen, MethodSettings, ReadOptions]:
    """What is given directly wins over the file."""
    values = (_read_toml(Path(config)) if config else {}) | {k: v for k, v in given.items() if v is not None}
    name = str(values.pop("method", DEFAULT))
    if name not in choices:
        raise InputError(f"--method is one of {listing(choices)}, but it is {name!r}.")
    reading = {key: values.pop(key) for key in ReadOptions.model_fields if key in values}
    for key in values:
        owners = [other.name for other in choices.values() if key in other.settings.model_fields]
        if owners and name not in owners:
            raise InputError(
                f"{option_name(key)} is not a setting of {name}. It goes with --method {' or '.join(owners)}."
            )
    return choices[name], choices[name].settings.parse(values, name), ReadOptions.parse(reading, "reading")


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        values = tomllib.loads(path.expanduser().read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"--config {path}: expected a TOML file of settings, such as `seed = 1` ({error}).") from None
    return {key.replace("-", "_"): value for key, value in values.items()}
