"""`review`, and the export of its labels."""

import getpass
import logging
import sys
import webbrowser
from pathlib import Path

from infodemic.desk.snapshot import Snapshot
from infodemic.desk.store import LabelStore
from infodemic.desk.tally import Tally, export_table
from infodemic.errors import InputError
from infodemic.io.formats import read_table
from infodemic.io.options import ReadOptions
from infodemic.io.writing import write_table
from infodemic.models import bundle
from infodemic.web.address import LOOPBACK, Address
from infodemic.workflows.scoring import PathLike, check_output

log = logging.getLogger(__name__)

REVIEW_PORT = 8765


def review(
    folder: PathLike,
    port: int = REVIEW_PORT,
    *,
    host: str = LOOPBACK,
    token: str | None = None,
    reviewer: str | None = None,
    browser: bool = True,
) -> None:
    """Serve the page on which the posts of an `adapt` run are labelled."""
    path, address = Path(folder).expanduser(), Address.checked(host, port, token)
    snapshot, model = Snapshot.read(path), bundle.locate(path)
    manifest = bundle.read_manifest(model)
    LabelStore(path).history()  # a store that cannot be used is refused before the slow part
    with address.bind() as listener:
        from infodemic.desk.review.app import review_app
        from infodemic.desk.review.desk import Desk
        from infodemic.desk.review.learner import Learner
        from infodemic.methods.fast.topic import Topic
        from infodemic.web.server import run

        log.info("Preparing %s posts.", f"{len(snapshot.pool.texts):,}")
        own = {"encoder": str(model / "encoder"), "prefix": manifest.model.get("prefix", "")}
        topic = Topic.of(snapshot.pool.texts, snapshot.given, snapshot.settings.model_copy(update=own))
        desk = Desk(path, snapshot, Learner(topic, snapshot.pool, snapshot.sources, snapshot.given))
        # With a token, several people may connect, and each must give their own name.
        reviewer = reviewer or ("" if address.token else getpass.getuser())
        app, url = review_app(desk, address.token, reviewer), address.url(listener)
        listener.listen()
        print(f"Review at {url}{'#token=YOUR_TOKEN' if address.token else ''} (Ctrl-C stops it)", flush=True)
        if browser and not address.token and sys.stdout.isatty():
            webbrowser.open(url)
        run(app, listener)


def export_labels(folder: PathLike, out: PathLike) -> int:
    """Write a run's labels to a file that `--labels` reads. Return the number of rows."""
    path, file = Path(folder).expanduser(), Path(out).expanduser()
    store, snapshot = LabelStore(path), Snapshot.read(path)
    table = export_table(snapshot.given, Tally(store.history()).labels(snapshot.pool))
    if not len(table):
        raise InputError(f"{path} has no labels yet. Add some with `infodemic review {path}`.")
    check_output(table, file, [store.path])
    if file.exists() and read_table(file, ReadOptions()).names != table.names:
        raise InputError(f"{file} exists and is not an earlier export, so it is left alone. Choose another name.")
    write_table(table, file)
    return len(table)
