"""Finding accounts that share together."""

from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.cli.options import with_options
from infodemic.cli.parameters import File
from infodemic.coordination.groups import WINDOW
from infodemic.workflows import spreading


@with_options()
def spread(
    file: File,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="A table of pairs, or a .graphml file for Gephi; - prints.")
    ],
    window: Annotated[int, typer.Option(metavar="SECONDS", help="The most time between two shares.")] = WINDOW,
    min_shares: Annotated[
        int | None, typer.Option(metavar="N", help="List every pair that shared N things, by chance or not.")
    ] = None,
    object_column: Annotated[
        str | None,
        typer.Option(help="The column that says what each row shares. Otherwise: its wording, links and images."),
    ] = None,
    **options: Any,
) -> None:
    """Find accounts that share the same things at the same time more often than chance explains."""
    spreading.spread(file, out, window=window, min_shares=min_shares, object_column=object_column, **options)
