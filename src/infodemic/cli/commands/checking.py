"""Checking labelled posts."""

from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.cli import display
from infodemic.cli.options import with_options
from infodemic.cli.parameters import Config, File, Json
from infodemic.detect.methods import DEFAULT
from infodemic.quality.cleansing.estimators import ESTIMATORS
from infodemic.workflows import auditing, cleansing


@with_options(ESTIMATORS)
def cleanse(
    file: File,
    against: Annotated[str, typer.Option(metavar="FILE", help="Posts whose labels you trust.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The rows to keep. The dropped ones go beside it.")],
    drop: Annotated[
        float | None,
        typer.Option(
            metavar="FRACTION", help="Drop this share, the most harmful first. Default: only the probably wrong."
        ),
    ] = None,
    method: Annotated[str | None, typer.Option(help=f"{', '.join(ESTIMATORS)}. Default: {DEFAULT}.")] = None,
    config: Config = None,
    **settings: Any,
) -> None:
    """Drop the posts whose labels are probably wrong, judged by trusted ones."""
    result = cleansing.cleanse(file, against, out, drop=drop, method=method, config=config, **settings)
    print(f"Kept {(~result.dropped).sum():,} rows: {out}")
    print(f"Dropped {result.dropped.sum():,} rows: {cleansing.dropped_path(out)}")


@with_options()
def audit(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files or corpora, with labels or without.")],
    as_json: Json = False,
    **options: Any,
) -> None:
    """Say what would make a result on these files misleading."""
    display.show_findings(auditing.audit(*files, **options), as_json)
