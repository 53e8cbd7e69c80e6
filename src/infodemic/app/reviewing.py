"""`review`, and the export of its labels."""

import getpass
import sys
from contextlib import nullcontext
from pathlib import Path

from infodemic.app.review.access import Access, opened_in_browser
from infodemic.app.web.address import LOOPBACK, Address
from infodemic.errors import InputError
from infodemic.settings import EncoderSettings
from infodemic.sources.files.formats import read_table
from infodemic.sources.files.writing import write_table
from infodemic.sources.options import ReadOptions
from infodemic.store import labels, posts
from infodemic.store.run_folder import open_run
from infodemic.workflows.scoring import PathLike, check_output

REVIEW_PORT = 8765
_FIRST_COLUMNS = 6
"""The columns that every release's export begins with."""


def review(
    folder: PathLike,
    port: int = REVIEW_PORT,
    *,
    host: str = LOOPBACK,
    token: str | None = None,
    reviewer: str | None = None,
    browser: bool = True,
    device: str = "auto",
) -> None:
    """Serve the page on which the posts of an `adapt` run are labelled. With no `token`, it makes its own."""
    path, address = Path(folder).expanduser(), Address.checked(host, port, token)
    EncoderSettings.parse({"device": device}, "review")
    open_run(path).labels.revision()  # a store that cannot be used is refused before the slow part
    with address.bind() as listener:
        from infodemic.app.review.app import review_app
        from infodemic.app.review.desk import Desk
        from infodemic.app.web.server import run

        desk = Desk(path, device)
        access = Access(address.token) if address.token else Access.made(path, listener.getsockname()[1])
        # A token that was chosen is there to be shared, so each reviewer must give their own name.
        app = review_app(desk, access, reviewer or ("" if address.token else getpass.getuser()))
        listener.listen()
        # It is not printed either, since it outlasts this start, and a service's output is often logged.
        link = f"{address.url(listener)}#token={'YOUR_TOKEN' if address.token else access.token}"
        print(f"Review at {link} (Ctrl-C stops it)", flush=True)
        opening = browser and not address.token and sys.stdout.isatty()
        with opened_in_browser(path, link) if opening else nullcontext():
            run(app, listener)


def export_labels(folder: PathLike, out: PathLike) -> int:
    """Write every day's labels to a file that `--labels` reads. Return the number of rows."""
    path, file = Path(folder).expanduser(), Path(out).expanduser()
    with open_run(path).snapshot() as snapshot:
        table = snapshot.tally.table(snapshot.store.pool(snapshot.run.target))
    if not len(table):
        raise InputError(f"{path} has no labels yet. Add some with `infodemic review {path}`.")
    check_output(table, file, [one for name in (labels.FILE, posts.FILE) if (one := path / name).exists()])
    if file.exists() and read_table(file, ReadOptions()).names[:_FIRST_COLUMNS] != table.names[:_FIRST_COLUMNS]:
        raise InputError(f"{file} exists and is not an earlier export, so it is left alone. Choose another name.")
    write_table(table, file)
    return len(table)
