"""Getting hints from a language model."""

from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.cli.options import with_options
from infodemic.cli.parameters import Device, File
from infodemic.workflows import asking


@with_options()
def ask(
    file: File,
    url: Annotated[
        str, typer.Option(help="An OpenAI-compatible server, such as http://localhost:11434/v1. Posts are sent there.")
    ],
    model: Annotated[str, typer.Option(metavar="NAME", help="The model's name on that server.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The hints file to write, or to go on with.")],
    count: Annotated[int, typer.Option(metavar="N", help="How many posts to ask about.")] = asking.COUNT,
    parallel: Annotated[int, typer.Option(metavar="N", help="How many requests to make at once.")] = asking.PARALLEL,
    encoder: Annotated[str | None, typer.Option(help="The encoder that chooses the posts, as in adapt.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed chooses the same posts.")] = 0,
    device: Device = "auto",
    **options: Any,
) -> None:
    """Ask a language model about the posts that teach most, for adapt --hints.

    If the server needs a key, set INFODEMIC_API_KEY.
    """
    choosing: dict[str, Any] = {"count": count, "encoder": encoder, "seed": seed, "device": device}
    asking.ask(file, out, url=url, model=model, parallel=parallel, **choosing | options)
