"""`python -m benchmarks NAME`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.running import NAMES, run_benchmark
from infodemic.cli.main import run
from infodemic.cli.parameters import DataDir


def bench(
    name: Annotated[str, typer.Argument(metavar="NAME", help=", ".join(NAMES))],
    data_dir: DataDir = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="For the rows, page and plots.")] = Path("bench-results"),
    profile: Annotated[str, typer.Option(help="cpu, or paper: the whole grid, which takes far longer.")] = "cpu",
    encoder: Annotated[str | None, typer.Option(help="In place of the benchmark's own encoders.")] = None,
    page_only: Annotated[bool, typer.Option("--page-only", help="Write the page from the rows so far.")] = False,
) -> None:
    """Run a benchmark on the public corpora, or resume it, and print its page."""
    print(run_benchmark(name, data_dir, out, profile, encoder, fill=not page_only).read_text(encoding="utf-8"))


app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.command()(bench)
run(lambda: app, "python -m benchmarks", sys.argv[1:])
