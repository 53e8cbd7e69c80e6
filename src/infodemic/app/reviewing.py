"""`review`, and the export of its labels."""

import getpass
import sys
from contextlib import closing, nullcontext
from pathlib import Path
from urllib.parse import quote

from infodemic.app.review.access import Access, opened_in_browser
from infodemic.app.web.address import LOOPBACK, Address
from infodemic.errors import InputError
from infodemic.settings import EncoderSettings
from infodemic.sources.files.formats import read_table
from infodemic.sources.files.writing import write_table
from infodemic.sources.options import ReadOptions
from infodemic.store import labels, posts
from infodemic.store.run_folder import RunFolder, open_run
from infodemic.swapping import MODEL, WORK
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
    """Serve the desk on a run's folder, or on a new one. With no `token`, it makes its own.

    `reviewer` is the name that is suggested in the browser that this opens. Every browser is asked for its own.
    """
    path, address = Path(folder).expanduser(), Address.checked(host, port, token)
    EncoderSettings.parse({"device": device}, "review")
    with address.bind() as listener:
        from infodemic.app.review.app import review_app
        from infodemic.app.review.desk import Desk
        from infodemic.app.web.server import run

        _prepare(path)
        access = Access(address.token) if address.token else Access.made(path, listener.getsockname()[1])
        app = review_app(desk := Desk(path), access, device)
        listener.listen()
        # A chosen token is not printed, since it outlasts this start, and a service's output is often logged.
        link = f"{address.url(listener)}#token={'YOUR_TOKEN' if address.token else access.token}"
        print(f"Review at {link} (Ctrl-C stops it)", flush=True)
        opening = browser and not address.token and sys.stdout.isatty()
        own_link = link.replace("#", f"#name={quote(reviewer or getpass.getuser(), safe='')}&") if opening else ""
        with opened_in_browser(path, own_link) if opening else nullcontext(), closing(desk):
            run(app, listener)


def _prepare(path: Path) -> None:
    """Refuse a folder that holds something else or a store that cannot be used, and make a new one private."""
    if (path / MODEL).exists():
        open_run(path).labels.revision()
    elif not (path / WORK).is_dir():
        with RunFolder(path, []).claimed():
            pass


def export_labels(folder: PathLike, out: PathLike) -> int:
    """Write every day's labels to a file that `--labels` reads. Return the number of rows."""
    path, file = Path(folder).expanduser(), Path(out).expanduser()
    with open_run(path).snapshot() as snapshot:
        table = snapshot.label_table()
    if not len(table):
        raise InputError(f"{path} has no labels yet. Add some with `infodemic review {path}`.")
    check_output(table, file, [one for name in (labels.FILE, posts.FILE) if (one := path / name).exists()])
    if file.exists() and read_table(file, ReadOptions()).names[:_FIRST_COLUMNS] != table.names[:_FIRST_COLUMNS]:
        raise InputError(f"{file} exists and is not an earlier export, so it is left alone. Choose another name.")
    write_table(table, file)
    return len(table)
