"""`infodemic.open`: a run folder's posts, claims and labels as frames, and the edits that a desk can make."""

import getpass
import tempfile
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

import polars as pl

from infodemic.detect import bundle
from infodemic.errors import InputError, listing
from infodemic.records.hints import Stance
from infodemic.records.judgements import Answer, Judgement, Status, Verdict
from infodemic.records.table import Table
from infodemic.sources.files.writing import frame_of, write_table
from infodemic.store.posts import cells_of
from infodemic.store.run_folder import open_run, unless_running
from infodemic.store.schema import POST_COLUMNS
from infodemic.store.snapshot import Snapshot
from infodemic.swapping import CLAIMS, WORK, replace_outputs
from infodemic.text.cleaning import whole_characters
from infodemic.text.repeats import post_key
from infodemic.workflows.publishing import write_views
from infodemic.workflows.scoring import PathLike

_VERDICT_WORDS: dict[str, Verdict] = {
    **dict.fromkeys(("misinformation", "false", "fake", "debunked", "misleading"), "misinformation"),
    **dict.fromkeys(("reliable", "fine", "true", "real", "confirmed"), "reliable"),
    **dict.fromkeys(("unsure", "unproven", "unclear"), "unsure"),
}
_MOST_CHARACTERS = 5000
"""In a wording or a note. It keeps a pasted document out of every page and file."""


class Workspace:
    """All that a desk knows about one topic. Each call reads the folder as it is then.

    Posts are named by their text, and a judgement on one holds for its copies. Each edit is one step in the log,
    under `author`, and returns the step's name for `undo`. It holds in every later run.
    """

    def __init__(self, folder: PathLike, author: str | None = None) -> None:
        self.path, self._author = Path(folder).expanduser(), author
        self._store = open_run(self.path)

    def __repr__(self) -> str:
        return f"Workspace({str(self.path)!r})"

    @property
    def author(self) -> str:
        return self._author or getpass.getuser()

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
            return frame_of(snapshot.tally.table(snapshot.store.pool(snapshot.run.target)))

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
            days, register = snapshot.store.days(), snapshot.register(snapshot.posts("0"), every=True)
        rows = [(one.id, day.date, *one.days[day.id]) for one in register.ranked for day in days if day.id in one.days]
        columns = {"claim_id": int, "date": str, "posts": int, "disputing": int, "reach": float}
        return pl.DataFrame(rows, columns, orient="row").sort("claim_id", maintain_order=True)

    def accounts(self) -> pl.DataFrame:
        """Return each author's posts and reach, and the claims that they repeat. A dispute never counts as that."""
        with self._store.snapshot() as snapshot:
            posts, register = _posts_frame(snapshot), snapshot.register(snapshot.posts("0"), every=True)
        debunked = [entry.id for entry in register.ranked if entry.is_debunked]
        repeated = pl.col("claim_id").filter(pl.col("claim_stance") == "repeats").unique()
        counted = posts.drop_nulls("author").group_by("author").agg(
            posts=pl.len(), claims=repeated.len(), debunked_claims=repeated.is_in(debunked).sum(), reach=pl.sum("reach")
        )  # fmt: skip
        return counted.sort("debunked_claims", "reach", "posts", "author", descending=[True, True, True, False])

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

    def label(self, posts: str | Iterable[str], verdict: str) -> str:
        return self._answer(posts, Answer(_verdict(verdict), "", reviewer=self.author))

    def settle(self, posts: str | Iterable[str], verdict: str) -> str:
        """Label posts, and set aside every earlier label on them."""
        return self._answer(posts, Answer(_verdict(verdict), "", reviewer=self.author, kind="settled"))

    def set(
        self,
        claim: int,
        *,
        text: str | None = None,
        verdict: str | None = None,
        status: str | None = None,
        owner: str | None = None,
        note: str | None = None,
    ) -> str:
        """Set any of these on a claim. An empty string clears one."""
        given: dict[Any, str | None] = {
            "text": text,
            "verdict": verdict and _verdict(verdict),
            "status": status and _one_of(status, get_args(Status), "--status"),
            "owner": owner,
            "note": note,
        }
        (number,) = self._claims(claim)
        return self._judge(
            [Judgement(kind, number, _typed(value, kind)) for kind, value in given.items() if value is not None]
        )

    def merge(self, into: int, *others: int) -> str:
        """Make one claim of several. It keeps the first number, and the others lead to it."""
        first, *rest = self._claims(into, *others)
        with self._store.snapshot() as snapshot:
            verdicts = {snapshot.decisions.of(number).get("verdict") for number in (first, *rest)}
        if verdicts >= {"misinformation", "reliable"}:
            raise InputError("These claims have opposite verdicts, and one must fit all of a claim's posts. Clear one.")
        if not rest:
            raise InputError(f"Expected two or more claims to merge, but found only claim {first}.")
        return self._judge([Judgement("merge", number, str(first)) for number in rest])

    def move(self, posts: str | Iterable[str], claim: int | None, stance: Stance = "repeats") -> str:
        """Put posts in a claim with this stance, or with None take them out of theirs."""
        (number,) = [0] if claim is None else self._claims(claim)
        side, keys = _one_of(stance, get_args(Stance), "stance"), [post_key(text) for _, text in self._stored(posts)]
        moves = [Judgement("move", number, post=key) for key in keys]
        return self._judge(moves + [Judgement("stance", number, side, key) for key in keys if number])

    def undo(self, step: str | None = None) -> str:
        """Take back a step: by default the last edit to a claim that still stands."""
        labels = self._store.labels
        standing = [one.batch for one in labels.judgements() if not one.undone]
        if step is None and standing:
            step = standing[-1]
        if step is None or step not in {*standing, *(one.batch for one in labels.history() if not one.undone)}:
            raise InputError("There is nothing to undo." if step is None else f"No step that stands is named {step!r}.")
        labels.undo(step, self.author)
        self.refresh()
        return step

    def refresh(self) -> None:
        """Write `claims.csv` and the report again, with no fit. A run that is under way will write them itself."""
        with unless_running(self.path) as is_free, self._store.snapshot() as snapshot:
            if is_free:
                register, manifest = snapshot.register(snapshot.queue), bundle.read_manifest(bundle.locate(self.path))
                with tempfile.TemporaryDirectory(dir=self.path / WORK, prefix="staged-") as staged:
                    if snapshot.store.select("SELECT 1 FROM inputs"):
                        write_views(snapshot, register, manifest.card, manifest.threshold, Path(staged))
                    else:  # an earlier release made the last run, and did not record all that its report says
                        write_table(Table.from_frame(register.frame()), Path(staged, CLAIMS))
                    replace_outputs(self.path, Path(staged))

    def _answer(self, posts: str | Iterable[str], answer: Answer) -> str:
        with self._store.snapshot() as snapshot:
            pool = snapshot.target.pool
        step = self._store.labels.add(
            replace(answer, post_id=i, text=text, target=pool) for i, text in self._stored(posts)
        )
        self.refresh()
        return step

    def _judge(self, judgements: list[Judgement]) -> str:
        if not judgements:
            raise InputError("Expected something to set: --text, --verdict, --status, --owner or --note.")
        step = self._store.labels.add(replace(one, author=self.author) for one in judgements)
        self.refresh()
        return step

    def _claims(self, *numbers: int) -> list[int]:
        """Return the different claims that these numbers lead to."""
        with self._store.snapshot() as snapshot:
            known = {number for (number,) in snapshot.store.select("SELECT id FROM claims")}
            if unknown := [number for number in numbers if number not in known]:
                raise InputError(f"{self.path} has no claim {unknown[0]!r}. `infodemic claims {self.path}` lists them.")
            return list(dict.fromkeys(snapshot.decisions.claim(int(number)) for number in numbers))

    def _stored(self, posts: str | Iterable[str]) -> list[tuple[str, str]]:
        """Return an id and a text for each different post. It must be in the workspace, or have a label there."""
        texts = {post_key(text): text for text in ([posts] if isinstance(posts, str) else posts)}
        with self._store.snapshot() as snapshot:
            found = {
                key: snapshot.store.select(
                    "SELECT ifnull(post_id, '') FROM posts WHERE key = ? ORDER BY text != ?, run DESC LIMIT 1",
                    key,
                    text,
                )
                for key, text in texts.items()
            }
            unknown = [texts[key] for key, ids in found.items() if not ids and key not in snapshot.tally.verdicts]
        if unknown or not texts:
            raise InputError(f"Expected the texts of posts in {self.path}, but found {listing(unknown, 3) or 'none'}.")
        return [(ids[0][0] if ids else "", texts[key]) for key, ids in found.items()]


def open(folder: PathLike, author: str | None = None) -> Workspace:
    """Open the folder of an `adapt` run. Edits are recorded under `author`, by default your login."""
    return Workspace(folder, author)


def run_summary(folder: PathLike) -> dict[str, Any]:
    """Return the last `adapt` run's figures, top claims and posts to read first, as `--json` prints them."""
    return Workspace(folder).summary()


def _posts_frame(snapshot: Snapshot) -> pl.DataFrame:
    queue, dates = snapshot.posts(), {day.id: day.date for day in snapshot.store.days()}
    own = {column.removeprefix("post_"): _series(getattr(queue.posts, name)) for name, column in POST_COLUMNS.items()}
    scores = pl.Series(queue.scores, nan_to_null=True)
    said = {
        "day": [dates[day] for day in queue.days.tolist()],
        "misinfo_score": scores,
        "misinfo_flag": pl.Series(queue.flags).cast(pl.Int64).set(scores.is_null(), None),
    }
    return pl.DataFrame(own | said | queue.columns(with_matches=True))


def _series(column: Any) -> pl.Series:
    if isinstance(column, list):
        is_lists = bool(column) and isinstance(column[0], tuple)
        return (
            pl.Series(list(map(list, column)), dtype=pl.List(str))
            if is_lists
            else pl.Series(cells_of(column), dtype=pl.String)
        )
    return pl.Series(column.astype("datetime64[ms]") if column.dtype.kind == "M" else column, nan_to_null=True)


def _verdict(word: str) -> Verdict:
    return _VERDICT_WORDS[_one_of(word, _VERDICT_WORDS, "--verdict")]


def _one_of(word: str, words: Iterable[str], option: str) -> str:
    if (plain := str(word).strip().casefold()) not in words:
        raise InputError(f"{option} is one of {listing(words, 20)}, but it is {word!r}.")
    return plain


def _typed(value: str, name: str) -> str:
    if not isinstance(value, str) or len(value) > _MOST_CHARACTERS:
        raise InputError(f"--{name}: expected text of at most {_MOST_CHARACTERS:,} characters.")
    return whole_characters(value).strip()
