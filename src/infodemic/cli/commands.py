"""The commands."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from infodemic.api import auditing, cleansing, datasets, exporting, fitting, folders, scoring, servers
from infodemic.bench.running import NAMES, run_benchmark
from infodemic.cleansing.estimators import ESTIMATORS
from infodemic.cli import display
from infodemic.cli.options import with_options
from infodemic.data import corpora
from infodemic.errors import InputError
from infodemic.methods import DEFAULT, methods_for
from infodemic.models.cache import EmbeddingCache

app = typer.Typer(
    help="Find what to review first on a new topic, before it has labels. It judges text, not facts.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
datasets_app = typer.Typer(help="List or download the public corpora.", no_args_is_help=True)
app.add_typer(datasets_app, name="datasets")
cache_app = typer.Typer(help="Show or clear the embedding cache.", no_args_is_help=True)
app.add_typer(cache_app, name="cache")

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A run folder, or its model/.")]
File = Annotated[str, typer.Argument(metavar="FILE", help="A file, or a corpus such as constraint:test.")]
RunOut = Annotated[Path, typer.Option("--out", metavar="DIR", help="The run folder to write.")]
Config = Annotated[Path | None, typer.Option(metavar="FILE", help="A TOML file of settings. Options win over it.")]
Budget = Annotated[int | None, typer.Option(metavar="N", help="Flag the N highest posts, whatever the threshold.")]
Device = Annotated[str, typer.Option(help="Where to run: auto, cpu, cuda or mps.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Port = Annotated[int, typer.Option(metavar="N", help="The port to listen on; 0 takes a free one.")]
Host = Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a token.")]
Token = Annotated[str | None, typer.Option(help="What clients must send. Better set as INFODEMIC_TOKEN.")]
DataDir = Annotated[Path | None, typer.Option(help="The folder that holds the public corpora.")]


@app.command()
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
            metavar="N", help=f"Past N posts, work on a sample and a cascade. Default: {fitting.MAX_POSTS:,}."
        ),
    ] = None,
    config: Config = None,
    **settings: Any,
) -> None:
    """Make a detector for a new topic, and a queue of its posts to review."""
    detector = fitting.adapt(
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


@app.command()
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
        fitting.train(file, out, method=method, validation=validation, config=config, **settings).card, out
    )


@app.command()
@with_options()
def score(
    model: Model,
    file: Annotated[str, typer.Argument(metavar="FILE", help="A file, a corpus, a folder, or - for standard input.")],
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Its extension chooses the format. A folder for a folder; - prints.")
    ],
    budget: Budget = None,
    input_format: Annotated[str | None, typer.Option(help="What standard input holds: csv, tsv, txt, jsonl…")] = None,
    engine: Annotated[str, typer.Option(help="local, or ray to share out a folder's files.")] = "local",
    ray_address: Annotated[str | None, typer.Option(help="The Ray cluster to join. Default: start one here.")] = None,
    workers: Annotated[int | None, typer.Option(metavar="N", help="On Ray. Default: one for each core or GPU.")] = None,
    device: Device = "auto",
    **options: Any,
) -> None:
    """Write each row with its misinfo_score and misinfo_flag."""
    is_folder = os.path.isdir(file) and not corpora.is_name(file)  # noqa: PTH112 - it takes a name of any length
    if not (is_folder or engine != "local" or ray_address or workers):
        scoring.score(model, file, out, budget=budget, input_format=input_format, device=device, **options)
    elif budget or input_format or str(out) == "-":
        raise InputError("--budget, --input-format and --out - need a single input, and no --engine.")
    else:
        where: dict[str, Any] = {"engine": engine, "ray_address": ray_address, "workers": workers, "device": device}
        folders.score_folder(model, file, out, **where | options)


@app.command()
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


@app.command()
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


@app.command()
@with_options(ESTIMATORS)
def cleanse(
    file: File,
    against: Annotated[str, typer.Option(metavar="FILE", help="Posts whose labels you trust.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The rows to keep. The dropped ones go beside it.")],
    drop: Annotated[
        float | None, typer.Option(metavar="FRACTION", help="The share to drop. Default: the harmful, up to 0.05.")
    ] = None,
    method: Annotated[str | None, typer.Option(help=f"{', '.join(ESTIMATORS)}. Default: {DEFAULT}.")] = None,
    config: Config = None,
    **settings: Any,
) -> None:
    """Drop the labelled posts that do most harm on trusted ones."""
    result = cleansing.cleanse(file, against, out, drop=drop, method=method, config=config, **settings)
    print(f"Kept {(~result.dropped).sum():,} rows: {out}")
    print(f"Dropped {result.dropped.sum():,} rows: {cleansing.dropped_path(out)}")


@app.command()
@with_options()
def audit(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files or corpora, with labels or without.")],
    as_json: Json = False,
    **options: Any,
) -> None:
    """Say what would make a result on these files misleading."""
    display.show_findings(auditing.audit(*files, **options), as_json)


@app.command()
def review(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of adapt.")],
    port: Port = servers.REVIEW_PORT,
    host: Host = servers.LOOPBACK,
    token: Token = None,
    reviewer: Annotated[str | None, typer.Option(help="The name on your answers. Default: your login.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in the browser.")] = True,
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the labels to a file, and stop.")] = None,
) -> None:
    """Label a run's posts on a local page, which learns as you go."""
    if export:
        print(f"Wrote {servers.export_labels(folder, export):,} labels: {export}")
    else:
        servers.review(folder, port, host=host, token=token, reviewer=reviewer, browser=browser)


@app.command()
def serve(
    model: Model,
    port: Port = servers.SERVE_PORT,
    host: Host = servers.LOOPBACK,
    token: Token = None,
    device: Device = "auto",
) -> None:
    """Score posts over HTTP."""
    servers.serve(model, port, host=host, token=token, device=device)


@app.command()
def bench(
    name: Annotated[str, typer.Argument(metavar="NAME", help=", ".join(NAMES))],
    data_dir: DataDir = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the rows, page and plots.")] = Path("bench-results"),
    profile: Annotated[str, typer.Option(help="cpu, or paper: the paper's whole grid, for a GPU.")] = "cpu",
    encoder: Annotated[str | None, typer.Option(help="In place of the benchmark's own encoders.")] = None,
    page_only: Annotated[bool, typer.Option("--page-only", help="Write the page from the rows so far.")] = False,
) -> None:
    """Run a benchmark on the public corpora, or resume it, and print its page."""
    print(run_benchmark(name, data_dir, out, profile, encoder, fill=not page_only).read_text(encoding="utf-8"))


@cache_app.command("info")
def cache_info() -> None:
    """Show where the cache is, its size and its cap."""
    cache = EmbeddingCache()
    print(f"{cache.path}: {cache.size() / 2**20:,.1f} MB of at most {cache.cap >> 20:,} MB")


@cache_app.command("clear")
def cache_clear() -> None:
    """Delete the cached embeddings. Detectors and labels are not touched."""
    EmbeddingCache().clear()
    cache_info()


@datasets_app.command("list")
def list_datasets(data_dir: DataDir = None) -> None:
    """Show each corpus's splits, or how to get it."""
    display.show_corpora(datasets.available(data_dir))


@datasets_app.command()
def fetch(
    names: Annotated[list[str] | None, typer.Argument(help="Default: all that can be downloaded.")] = None,
    data_dir: DataDir = None,
) -> None:
    """Download corpora and check them, and say how to get the rest."""
    for folder in datasets.fetch(names or (), data_dir):
        print(folder)
