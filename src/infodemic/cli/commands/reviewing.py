"""The desk."""

from pathlib import Path
from typing import Annotated

import typer

from infodemic.app import reviewing
from infodemic.app.web.address import LOOPBACK
from infodemic.cli.parameters import Device, Host, Port


def review(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of adapt, or a new folder.")],
    port: Port = reviewing.REVIEW_PORT,
    host: Host = LOOPBACK,
    token: Annotated[
        str | None, typer.Option(help="What reviewers' links must hold. Default: INFODEMIC_TOKEN, or a new one.")
    ] = None,
    reviewer: Annotated[
        str | None, typer.Option(help="The name to suggest in your own browser. Default: your login.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in the browser.")] = True,
    device: Device = "auto",
    export: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the labels to a file, and stop.")] = None,
) -> None:
    """Open the desk in a browser: add files, work on the claims, and label posts."""
    if export:
        print(f"Wrote {reviewing.export_labels(folder, export):,} labels: {export}")
    else:
        reviewing.review(folder, port, host=host, token=token, reviewer=reviewer, browser=browser, device=device)
