"""Turning the fields of settings classes into a command's options, and refusing an option that is given twice."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import typer
from pydantic.fields import FieldInfo
from typer.core import TyperGroup

from infodemic.errors import InputError
from infodemic.settings import option_name
from infodemic.sources.options import ReadOptions
from infodemic.workflows.configuration import Choice

Function = TypeVar("Function", bound=Callable[..., None])


def with_options(choices: Mapping[str, Choice] | None = None) -> Callable[[Function], Function]:
    """Feed a command's `**settings` from the reading options, and from the settings of its methods."""
    methods = list((choices or {}).values())
    parameters = {}
    for method in methods:
        for name, field in method.settings.model_fields.items():
            owners = {
                other.name: other.settings.model_fields[name]
                for other in methods
                if name in other.settings.model_fields
            }
            panel = "Settings of " + ("every method" if len(owners) == len(methods) else ", ".join(owners))
            parameters[name] = _parameter(name, field, _shared_help(owners), panel)
    parameters |= {
        name: _parameter(name, field, _help(field), "Reading files") for name, field in ReadOptions.model_fields.items()
    }

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        function.__signature__ = signature.replace(parameters=[*own, *parameters.values()])  # type: ignore[attr-defined]
        return function

    return decorate


def refuse_repeats(command: Any, arguments: list[str]) -> None:
    """Typer would keep the last value and drop the others. Every other mistake is left for it to report."""
    parser = command.make_parser(typer.Context(command, resilient_parsing=True))
    _, rest, given = parser.parse_args(list(arguments))
    for option, count in Counter(given).items():
        if count > 1 and not option.multiple:
            names = " or ".join(option.opts + option.secondary_opts)
            raise InputError(f"{names}: expected it once, but it is given {count} times. Keep the one that you mean.")
    if isinstance(command, TyperGroup) and rest and rest[0] in command.commands:
        refuse_repeats(command.commands[rest[0]], rest[1:])


def _help(field: FieldInfo) -> str:
    is_told = field.default not in (None, ()) and not isinstance(field.default, bool)
    return f"{field.description} Default: {field.default}." if is_told else str(field.description)


def _shared_help(fields: dict[str, FieldInfo]) -> str:
    """Where methods mean different things by one option, each meaning follows its methods' names."""
    owners: dict[str, list[str]] = {}
    for method, field in fields.items():
        owners.setdefault(_help(field), []).append(method)
    return " ".join(f"With {', '.join(names)}: {text}" if len(owners) > 1 else text for text, names in owners.items())


def _parameter(name: str, field: FieldInfo, text: str, panel: str) -> inspect.Parameter:
    """An option that is None unless given, so that the config file and then the default can speak."""
    kinds = (field.annotation, *get_args(field.annotation))
    kind: Any = next((one for one in (bool, int, float, Path) if one in kinds), str)
    if get_origin(field.annotation) is tuple:
        kind = list[str]
    option = typer.Option(option_name(name), help=text, rich_help_panel=panel, show_default=False)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, option]
    )
