"""Getting hints from a language model."""

from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.cli.options import with_options
from infodemic.cli.parameters import Device, File
from infodemic.errors import InputError, listing
from infodemic.workflows import asking


@with_options()
def ask(
    file: File,
    more_answers: Annotated[list[Path] | None, typer.Argument(metavar="ANSWERS", hidden=True)] = None,
    url: Annotated[
        str | None,
        typer.Option(help="An OpenAI-compatible server, such as http://localhost:11434/v1. Posts are sent there."),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The model's name on that server.")] = None,
    prompts: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="With no server: where to write prompts for a chatbot.")
    ] = None,
    answers: Annotated[
        list[Path] | None, typer.Option(metavar="FILE...", help="The chatbot's replies to those prompts, as text.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="The hints file to write, or to go on with.")] = None,
    count: Annotated[int, typer.Option(metavar="N", help="How many posts to ask about, in all.")] = asking.COUNT,
    parallel: Annotated[int, typer.Option(metavar="N", help="How many requests to make at once.")] = asking.PARALLEL,
    encoder: Annotated[str | None, typer.Option(help="The encoder that chooses the posts, as in adapt.")] = None,
    seed: Annotated[int, typer.Option(help="The same seed chooses the same posts.")] = 0,
    device: Device = "auto",
    **options: Any,
) -> None:
    """Ask a language model about the posts that teach most, for adapt --hints.

    Give --url and --model for a server. If it needs a key, set INFODEMIC_API_KEY.
    For any chatbot, write --prompts, paste them in, and run it again with the --answers.
    """
    # An option takes one value, so the rest of `--answers a.txt b.txt` comes as arguments.
    if more_answers and not answers:
        raise InputError(f"Expected one FILE of posts, but {listing(more_answers)} came after it.")
    way: dict[str, Any] = {"url": url, "model": model, "parallel": parallel, "prompts": prompts}
    choosing: dict[str, Any] = {"count": count, "encoder": encoder, "seed": seed, "device": device}
    asking.ask(file, out, answers=[*(answers or []), *(more_answers or [])], **way | choosing | options)
