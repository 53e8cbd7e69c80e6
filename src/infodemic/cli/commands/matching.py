"""Matching posts to fact-checks."""

from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.claims.matching import MIN_SIMILARITY
from infodemic.cli.options import with_options
from infodemic.cli.parameters import Device, File
from infodemic.workflows import matching


@with_options()
def match(
    file: File,
    fact_checks: Annotated[
        list[Path],
        typer.Option(
            metavar="FILE", help="A sheet of checked claims, ClaimReview or Google's JSON. Repeat for several."
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Its extension chooses the format; - prints.")],
    min_similarity: Annotated[
        float, typer.Option(metavar="S", help="From 0 to 1. Higher is stricter, and 0 always names a fact-check.")
    ] = MIN_SIMILARITY,
    encoder: Annotated[str | None, typer.Option(help="A Hugging Face encoder's name, or a folder with one.")] = None,
    device: Device = "auto",
    **options: Any,
) -> None:
    """Write each row with its best fact-check, and whether it repeats or disputes that claim."""
    matching.match(file, fact_checks, out, min_similarity=min_similarity, encoder=encoder, device=device, **options)
