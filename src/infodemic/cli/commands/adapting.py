"""Making a detector."""

from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.cli.options import with_options
from infodemic.cli.parameters import Budget, Config, Engine, File, Json, RayAddress, RunOut, Workers
from infodemic.cli.run_display import show_run
from infodemic.detect.methods import DEFAULT, methods_for
from infodemic.sources import corpora
from infodemic.workflows import adapting, training
from infodemic.workflows.asking import COUNT
from infodemic.workflows.inputs import MAX_POSTS


def _files(meaning: str) -> Any:
    return typer.Option(metavar="FILE", help=f"{meaning} Repeat for several.")


def _named(names: list[str]) -> list[str | Path]:
    """In Python a list of strings may be the posts themselves, and here it never is."""
    return [name if corpora.is_name(name) else Path(name) for name in names]


@with_options(methods_for("adapt"))
def adapt(
    target: Annotated[
        list[str],
        _files("Posts on the new topic, or a folder of files or screenshots. Their labels are never read."),
    ],
    out: RunOut,
    source: Annotated[list[str] | None, _files("Labelled posts on an older topic.")] = None,
    labels: Annotated[list[str] | None, _files("Labelled posts on the new topic. The folder keeps them.")] = None,
    labels_random: Annotated[
        bool, typer.Option("--labels-random", help="The labels are a random sample of the target.")
    ] = False,
    labels_day: Annotated[
        str | None,
        typer.Option(metavar="DAY", help="The day that ids with no text belong to: its file, date or number."),
    ] = None,
    url: Annotated[
        str | None, typer.Option(help="An OpenAI-compatible server, whose --model reads some posts.")
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="The language model on that server.")] = None,
    count: Annotated[int | None, typer.Option(metavar="N", help=f"How many posts it reads. Default: {COUNT}.")] = None,
    hints: Annotated[list[str] | None, _files("A model's or a rule's guesses. The folder keeps them.")] = None,
    fact_checks: Annotated[list[str] | None, _files("Claims that were checked. The folder keeps them.")] = None,
    withdraw: Annotated[list[str] | None, _files("Take back the labels, hints or fact-checks of this file.")] = None,
    keep_days: Annotated[
        int | None, typer.Option(metavar="N", help="Remove the posts of all but the last N days. Labels stay.")
    ] = None,
    method: Annotated[str | None, typer.Option(help=f"{', '.join(methods_for('adapt'))}. Default: {DEFAULT}.")] = None,
    from_model: Annotated[
        Path | None,
        typer.Option("--from", metavar="MODEL", help="Start from a detector fine-tuned on the source."),
    ] = None,
    budget: Budget = None,
    max_posts: Annotated[
        int | None,
        typer.Option(metavar="N", help=f"Past N posts, work on a sample and a cascade. Default: {MAX_POSTS:,}."),
    ] = None,
    engine: Engine = "local",
    ray_address: RayAddress = None,
    workers: Workers = None,
    config: Config = None,
    as_json: Json = False,
    **settings: Any,
) -> None:
    """Find a new topic's claims and what to read first, and make a detector for it."""
    adapting.adapt(
        _named(target),
        source,
        labels,
        out,
        hints=hints,
        fact_checks=_named(fact_checks or []) or None,
        method=method,
        from_model=from_model,
        labels_random=labels_random,
        labels_day=labels_day,
        url=url,
        model=model,
        count=count,
        budget=budget,
        max_posts=max_posts,
        engine=engine,
        ray_address=ray_address,
        workers=workers,
        withdraw=withdraw or (),
        keep_days=keep_days,
        config=config,
        **settings,
    )
    show_run(out, as_json)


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
    training.train(file, out, method=method, validation=validation, config=config, **settings)
    show_run(out, as_json=False)
