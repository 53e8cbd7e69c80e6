"""What is timed. Each runs in a folder of `files.prepared`, and writes only under `out/`."""

import shlex
from typing import NamedTuple


class Door(NamedTuple):
    arguments: list[str]
    """Of Python."""
    encodes_all: bool = False
    """Whether the encoder reads every different post, which for a million takes half an hour or more."""
    is_cold: bool = False
    """Whether it starts with an empty embedding cache."""
    edits: bool = False
    """Whether it changes `out/run`, which is then a copy of the workspace."""


def _command(line: str, **traits: bool) -> Door:
    return Door(["-m", "infodemic", *shlex.split(line)], **traits)


def _python(code: str, **traits: bool) -> Door:
    return Door(["-c", f"import infodemic, polars as pl; {code}"], **traits)


_FRAME = "pl.read_csv('posts.csv', infer_schema=False)"
_TEXTS = f"{_FRAME}['text'].to_list()"
_FITTED = f"texts = {_TEXTS}; model = infodemic.MisinfoClassifier().fit(texts)"
_DESK = "infodemic.open('run')"

DOORS = {
    "`adapt`, empty cache": _command("adapt --target posts.csv --out out/run", is_cold=True),
    "`adapt` again, with labels": _command("adapt --target posts.csv --labels labels.csv --out out/run", edits=True),
    "`triage` of a frame": _python(f"infodemic.triage({_FRAME})"),
    "`score`": _command("score run posts.csv --out out/scored.csv", encodes_all=True),
    "`export` a student": _command("export run --kind student --least-agreement 0 --out out/student"),
    "`score`, student": _command("score student posts.csv --out out/scored.csv"),
    "`score` of a frame, student": _python(f"infodemic.score('student', {_FRAME})"),
    "`predict_proba`, student": _python(f"infodemic.load('student').predict_proba({_TEXTS})"),
    "`serve`, student": Door(["-m", "benchmarks.doors.visits", "service"]),
    "`evaluate`, student": _command("evaluate student labelled.csv"),
    "The estimator's `fit`": _python(_FITTED),
    "Its `fit` and `predict`": _python(f"{_FITTED}; model.predict(texts)", encodes_all=True),
    "`match`": _command("match posts.csv --fact-checks checks.csv --out out/matched.csv", encodes_all=True),
    "`spread`": _command("spread posts.csv --out out/pairs.csv"),
    "`audit`": _command("audit labelled.csv"),
    "`train`": _command("train labelled.csv --out out/trained", encodes_all=True),
    "`cleanse`": _command("cleanse labelled.csv --against labels.csv --out out/kept.csv", encodes_all=True),
    "`claims`": _command("claims run"),
    "`claims set`": _command("claims out/run set 1 --verdict misinformation", edits=True),
    "`report`": _command("report run --out out/report.html"),
    "`run_summary`": _python("infodemic.run_summary('run')"),
    "A workspace's `posts`": _python(f"{_DESK}.posts()"),
    "Its `claims`, `history` and `accounts`": _python(f"w = {_DESK}; w.claims(); w.history(); w.accounts()"),
    "The desk": Door(["-m", "benchmarks.doors.visits", "desk"], edits=True),
}
