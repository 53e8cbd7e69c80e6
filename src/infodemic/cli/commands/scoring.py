"""Using a detector."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.cli import display
from infodemic.cli.options import with_options
from infodemic.cli.parameters import Budget, Device, Engine, File, Json, Model, RayAddress, Workers
from infodemic.errors import InputError
from infodemic.sources import corpora
from infodemic.workflows import exporting, folders, scoring


@with_options()
def score(
    model: Model,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, a corpus, a folder, or - for standard input.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Its extension chooses the format. A folder for many tables; - prints.")
    ],
    budget: Budget = None,
    input_format: Annotated[str | None, typer.Option(help="What standard input holds: csv, tsv, txt, jsonl…")] = None,
    engine: Engine = "local",
    ray_address: RayAddress = None,
    workers: Workers = None,
    device: Device = "auto",
    **options: Any,
) -> None:
    """Write each row with its misinfo_score and misinfo_flag."""
    options |= {"engine": engine, "ray_address": ray_address, "workers": workers, "device": device}
    is_folder = os.path.isdir(file) and not corpora.is_name(file)  # noqa: PTH112 - it takes a name of any length
    if not is_folder or folders.is_one_input(Path(file), out):
        scoring.score(model, file, out, budget=budget, input_format=input_format, **options)
    elif budget is not None or input_format or str(out) == "-":
        raise InputError("--budget, --input-format and --out - need a single input, and this is a folder.")
    else:
        folders.score_folder(model, file, out, **options)


@with_options()
def export(
    model: Model,
    kind: Annotated[str, typer.Option(help="int8, student or cascade.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The detector to write.")],
    posts: Annotated[
        str | None, typer.Option(metavar="FILE", help="Posts like those to be scored. Default: the run's own.")
    ] = None,
    rescored: Annotated[
        float | None, typer.Option(help=f"The share that a cascade's encoder rescores. Default: {exporting.RESCORED}.")
    ] = None,
    least_agreement: Annotated[
        float | None, typer.Option(help="Refuse an export that agrees less. Default: 0.9 for int8, and else 0.7.")
    ] = None,
    device: Device = "auto",
    **options: Any,
) -> None:
    """Make a faster detector that imitates this one, and measure how well they agree."""
    chosen: dict[str, Any] = {
        "posts": posts,
        "rescored": rescored,
        "least_agreement": least_agreement,
        "device": device,
    }
    display.show_export(exporting.export(model, kind, out, **chosen | options).card, out)


@with_options()
def evaluate(
    model: Model,
    file: File,
    as_json: Json = False,
    device: Device = "auto",
    **options: Any,
) -> None:
    """Measure a detector on labelled posts."""
    display.show_evaluation(scoring.evaluate(model, file, device=device, **options), as_json)
