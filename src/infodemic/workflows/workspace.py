"""`infodemic.open`: a run folder's posts, claims and labels as frames. `editing.py` has its edits."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import polars as pl

from infodemic.detect import bundle
from infodemic.errors import InputError
from infodemic.sources.files.writing import frame_of
from infodemic.store.posts import cells_of
from infodemic.store.schema import POST_COLUMNS
from infodemic.store.snapshot import Snapshot
from infodemic.text.words import bare
from infodemic.workflows.editing import Editor
from infodemic.workflows.scoring import PathLike

_INNER_FIELDS = {"captions", "image_checksums", "image_sets"}
_RATINGS = {"misinformation": "False", "reliable": "True", "unsure": "Unproven"}


class Workspace(Editor):
    """All that a desk knows about one topic. Each call reads the folder as it is then."""

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    def summary(self) -> dict[str, Any]:
        """Return what `adapt --json` prints."""
        with self._store.snapshot() as snapshot:
            return snapshot.summary()

    def posts(self) -> pl.DataFrame:
        """Return every day's posts, each once, with the queue's columns from its last run."""
        with self._store.snapshot() as snapshot:
            return _posts_frame(snapshot)

    def claims(self) -> pl.DataFrame:
        """Return every claim, with the columns of `claims.csv` counted over all the posts."""
        with self._store.snapshot() as snapshot:
            return snapshot.register(snapshot.claimed(every_day=True), every=True).frame()

    def labels(self) -> pl.DataFrame:
        """Return the rows that `review --export` writes."""
        with self._store.snapshot() as snapshot:
            return frame_of(snapshot.label_table())

    def conflicts(self) -> pl.DataFrame:
        """Return the posts that have both labels, until `settle` ends that."""
        given = pl.List(pl.Struct({"by": pl.String, "label": pl.String}))
        with self._store.snapshot() as snapshot:
            return pl.DataFrame(snapshot.conflicts(), {"id": str, "text": str, "label": str, "labels": given})

    def days(self) -> pl.DataFrame:
        with self._store.snapshot() as snapshot:
            return pl.DataFrame(map(asdict, snapshot.store.days())).select("date", "name", "posts", "purged")

    def history(self) -> pl.DataFrame:
        """Return each claim's figures on each day that it had posts."""
        with self._store.snapshot() as snapshot:
            days, register = snapshot.store.days(), snapshot.every_claim
        rows = [(one.id, day.date, *one.days[day.id]) for one in register.ranked for day in days if day.id in one.days]
        columns = {"claim_id": int, "date": str, "posts": int, "disputing": int, "reach": float}
        return pl.DataFrame(rows, columns, orient="row").sort("claim_id", maintain_order=True)

    def accounts(self) -> pl.DataFrame:
        """Return each author's posts and reach, and the claims that they repeat. A dispute never counts as that."""
        with self._store.snapshot() as snapshot:
            return snapshot.accounts

    def imports(self) -> pl.DataFrame:
        """Return each file that a run was given, and for a file of posts how many it added."""
        columns = {"run": int, "time": str, "role": str, "name": str, "path": str, "rows": int, "added": int}
        with self._store.posts() as store:
            rows = store.select(
                f"SELECT {', '.join(columns)} FROM imports JOIN runs ON runs.id = run ORDER BY imports.id"
            )
        return pl.DataFrame(rows, columns, orient="row")

    def judgements(self) -> pl.DataFrame:
        """Return the log of edits to claims, undone ones included."""
        columns = {"step": str, "time": str, "author": str, "kind": str, "claim_id": int, "value": str, "undone": bool}
        log = self._store.labels.judgements()
        rows = [(one.batch, one.time, one.author, one.kind, one.claim, one.value, bool(one.undone)) for one in log]
        return pl.DataFrame(rows, columns, orient="row")

    def claim_reviews(self) -> dict[str, Any]:
        """Return the desk's verdicts as schema.org ClaimReview, in JSON-LD, which `--fact-checks` reads."""
        with self._store.snapshot() as snapshot:
            decided = sorted((entry for entry in snapshot.every_claim.ranked if entry.verdict), key=lambda one: one.id)
            standing = (one for one in snapshot.judgements if one.kind == "verdict" and not one.undone)
            last = {snapshot.decisions.claim(one.claim): one for one in standing}
        reviews = [
            {
                "@type": "ClaimReview",
                "identifier": str(entry.id),
                "claimReviewed": bare(entry.text) if entry.worded_by == "post" else entry.text,
                "reviewRating": {"@type": "Rating", "alternateName": _RATINGS[entry.decided["verdict"]]},
                "author": {"@type": "Person", "name": last[entry.id].author},
                "datePublished": last[entry.id].time[:10],
            }
            | ({"url": check.url} if (check := entry.decided.get("fact_check")) and check.url else {})
            for entry in decided
        ]
        return {"@context": "https://schema.org", "@graph": reviews}

    def report(self, out: PathLike, pseudonyms: bool = False) -> None:
        """Write the report. With `pseudonyms` it names no account and links to no post, for sending outside."""
        from infodemic.report.rendering import Report, write_report

        path = Path(out).expanduser()
        if path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"Expected the name of an .html file for the report, but found {path}.")
        manifest = bundle.unchecked_manifest(bundle.locate(self.path))
        with self._store.snapshot() as snapshot:
            if not snapshot.is_reportable:
                raise InputError("An earlier release made this folder's last run. Run adapt again first.")
            report = Report.of(snapshot, snapshot.register(snapshot.queue), manifest.card, manifest.threshold)
        write_report(report, path, pseudonyms)


def open(folder: PathLike, author: str | None = None) -> Workspace:
    """Open the folder of an `adapt` run. Edits are recorded under `author`, by default your login."""
    return Workspace(folder, author)


def run_summary(folder: PathLike) -> dict[str, Any]:
    """Return the last `adapt` run's figures, top claims and posts to read first, as `--json` prints them."""
    return Workspace(folder).summary()


def _posts_frame(snapshot: Snapshot) -> pl.DataFrame:
    queue, dates = snapshot.posts(), {day.id: day.date for day in snapshot.store.days()}
    own = {
        column.removeprefix("post_"): _series(getattr(queue.posts, name))
        for name, column in POST_COLUMNS.items()
        if name not in _INNER_FIELDS
    }
    scores = pl.Series(queue.scores, nan_to_null=True)
    said = {
        "day": [dates[day] for day in queue.days.tolist()],
        "misinfo_score": scores,
        "misinfo_flag": pl.Series(queue.flags).cast(pl.Int64).set(scores.is_null(), None),
    }
    return pl.DataFrame(own | said | queue.columns(with_matches=True))


def _series(column: Any) -> pl.Series:
    if isinstance(column, list):
        if column and isinstance(column[0], tuple):  # given lists, polars would make a series of each
            return pl.Series(cells_of(column), dtype=pl.String).fill_null("[]").str.json_decode(pl.List(pl.String))
        return pl.Series(cells_of(column), dtype=pl.String)
    return pl.Series(column.astype("datetime64[ms]") if column.dtype.kind == "M" else column, nan_to_null=True)
