"""The public corpora."""

from typing import Annotated

import typer

from infodemic.cli import display
from infodemic.cli.parameters import DataDir
from infodemic.workflows import datasets

datasets_app = typer.Typer(help="List or download the public corpora.", no_args_is_help=True)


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
