"""Making a detector."""

from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.cli import display
from infodemic.cli.options import with_options
from infodemic.cli.parameters import Budget, Config, File, RunOut
from infodemic.methods import DEFAULT, methods_for
from infodemic.workflows import adapting


@with_options(methods_for("adapt"))
def adapt(
    target: Annotated[str, typer.Option(metavar="FILE", help="Posts on the new topic. Its labels are never read.")],
    out: RunOut,
    source: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Labelled posts on an older topic. Repeat for several."),
    ] = None,
    labels: Annotated[str | None, typer.Option(metavar="FILE", help="Labelled posts on the new topic.")] = None,
    labels_random: Annotated[bool, typer.Option("--labels-random", help="The labels are a random sample.")] = False,
    method: Annotated[str | None, typer.Option(help=f"{', '.join(methods_for('adapt'))}. Default: {DEFAULT}.")] = None,
    from_model: Annotated[
        Path | None,
        typer.Option("--from", metavar="MODEL", help="Start from a detector fine-tuned on the source."),
    ] = None,
    budget: Budget = None,
    max_posts: Annotated[
        int | None,
        typer.Option(
            metavar="N", help=f"Past N posts, work on a sample and a cascade. Default: {adapting.MAX_POSTS:,}."
        ),
    ] = None,
    config: Config = None,
    **settings: Any,
) -> None:
    """Make a detector for a new topic, and a queue of its posts to review."""
    detector = adapting.adapt(
        target,
        source,
        labels,
        out,
        method=method,
        from_model=from_model,
        labels_random=labels_random,
        budget=budget,
        max_posts=max_posts,
        config=config,
        **settings,
    )
    display.show_run(detector.card, out)


@with_options(methods_for("train"))
def train(
    file: File,
    out: RunOut,
    method: Annotated[str | None, typer.Option(help=f"{', '.join(methods_for('train'))}. Default: {DEFAULT}.")] = None,
    validation: Annotated[
        str | None, typer.Option(metavar="FILE", help="For finetune: labelled posts that choose the checkpoint.")
    ] = None,
    config: Config = None,
    **settings: Any,
) -> None:
    """Make a detector from labelled posts."""
    display.show_run(
        adapting.train(file, out, method=method, validation=validation, config=config, **settings).card, out
    )
