"""Joining what a run is given with what its folder has kept: posts, labels, hints and fact-checks."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path

import numpy as np

from infodemic.detect.detector import text_hashes
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.errors import InputError, listing
from infodemic.quality.auditing import drift
from infodemic.quality.auditing.findings import Finding
from infodemic.records.fact_checks import FactCheck, checked_claims
from infodemic.records.hints import Hint, Hints
from infodemic.records.judgements import Answer
from infodemic.records.labelled import CheckedClaims, Labelled
from infodemic.records.posts import Posts
from infodemic.settings import MethodSettings
from infodemic.sources.options import ReadOptions
from infodemic.sources.reader import Reader
from infodemic.store import label_matching as matching
from infodemic.store import recording
from infodemic.store.arrival import Arrival, arrival_of
from infodemic.store.claiming import decided_claims, known_claims
from infodemic.store.database import now
from infodemic.store.decisions import Decisions
from infodemic.store.file_labels import EARLIER_LABELS, drawn_for_others, from_file, is_named, label_changes
from infodemic.store.labels import LabelChanges
from infodemic.store.pictures import judged_keys, with_posts_texts
from infodemic.store.pool import Pool
from infodemic.store.posts import PostStore, last_checks, last_hints
from infodemic.store.run_folder import Store
from infodemic.store.tally import Tally
from infodemic.text.repeats import post_key
from infodemic.workflows.asking import COUNT, read_in_rounds
from infodemic.workflows.inputs import DescribedFile, Inputs, Request, pooled_posts

log = logging.getLogger(__name__)

_DAYS_FOR_DRIFT = 3
"""Set by eye: enough that one odd day does not raise the alarm."""


@dataclass(frozen=True)
class Memory:
    """The folder as it will be if the run succeeds."""

    arrival: Arrival
    pooled: list[int]
    """The posts of the arrival that the detector is fitted to."""
    pool: Pool
    tally: Tally
    labels: Labelled
    label_changes: LabelChanges
    hints: Hints
    new_hints: list[tuple[str, Hints]]
    """Each with its origin, as are the fact-checks."""
    given_checks: list[tuple[str, FactCheck]]
    checked: CheckedClaims
    """What those teach, with the desk's own verdicts."""
    withdrawn: list[str]
    """The origins whose earlier hints go."""

    @property
    def fact_checks(self) -> list[tuple[str, FactCheck]]:
        return last_checks(self.given_checks)


def recall(store: Store, inputs: Inputs, request: Request, settings: MethodSettings) -> Memory:
    """Nothing is written here."""
    history = store.labels.history()
    with store.posts() as posts:
        withdrawn = [origin for origin in posts.origins() if any(is_named(one, origin) for one in request.withdraw)]
        decisions = Decisions(store.labels.judgements(), posts.joined_claims())
        judged = judged_keys(posts, history, decisions)
        arrival = arrival_of(inputs.targets, posts, judged)
        pooled = pooled_posts(arrival.posts, request.max_posts, settings)
        pool = Pool((arrival.posts.texts[i] for i in pooled), (arrival.posts.ids[i] for i in pooled))
        reread = matching.Rereading([arrival.given, *inputs.labels, *inputs.hints])
        texts = {a.id: text for a in history if (text := reread(a.post_id, a.text)) != a.text}
        first = LabelChanges(withdrawn=_withdrawn_labels(request.withdraw, history, posts), reread=texts)
        history = first.applied(history)

        def said_of(rows: Posts) -> DescribedFile | Request:
            return inputs.described.get(rows.path, request)

        def attached(rows: Posts) -> Posts:
            rows = replace(rows, texts=list(map(reread, rows.ids, rows.texts)))
            rows = with_posts_texts(rows, arrival.given, posts, judged)
            return _with_texts(rows, arrival, posts, history, reread, said_of(rows).labels_day)

        drawn_before = drawn_for_others(history, pool.target)
        labels = [
            _with_sample(attached(rows), arrival.posts, said_of(rows).labels_random, drawn_before)
            for rows in inputs.labels
        ]
        new_hints = [(recording.origin_of(rows), _hints_in(attached(rows))) for rows in inputs.hints]
        hints = _latest(posts.hints(pool.keys, withdrawn), *(given for _, given in new_hints))
        again = {(origin, post_key(check.claim)) for origin, check in inputs.fact_checks}
        checks = [one for one in posts.given_fact_checks() if one[0] not in withdrawn]
        checks = [one for one in checks if (one[0], post_key(one[1].claim)) not in again] + inputs.fact_checks
        decided = decided_claims(posts, decisions)

    checked = checked_claims([*(check for _, check in last_checks(checks)), *decided])
    changes = label_changes(labels, history, pool.target)
    tally = Tally(changes.applied(history))
    changes = LabelChanges(changes.added, changes.withdrawn | first.withdrawn, first.reread)
    return Memory(
        arrival, pooled, pool, tally, tally.labelled(pool), changes, hints, new_hints, checks, checked, withdrawn
    )


def with_asked_hints(memory: Memory, store: Store, request: Request, settings: MethodSettings) -> Memory:
    """Have the reader read posts. Its answers are stored as they come, since they may have cost money.

    Those that it gave on this target count towards `--count`, so the same command asks nothing the second time.
    """
    reader, target = request.reader, memory.arrival.checksum
    assert reader
    with store.snapshot() as snapshot:
        known = known_claims(snapshot.store, snapshot.decisions)
        asked = snapshot.store.select(
            "SELECT text, target, chance IS NULL AND claim IS NULL FROM hints WHERE origin = ?", reader.name
        )
    if reader.name in memory.withdrawn:
        raise InputError(f"--withdraw {reader.name} would take back this run's own hints too. Run it on its own first.")
    count = (request.count or COUNT) - sum(own == target for _, own, _ in asked)
    if count <= 0:
        log.info(
            "%s has read %s of these posts already. A higher --count asks about more.", reader.name, f"{len(asked):,}"
        )
        return memory

    def save(answers: Hints) -> None:
        with store.posts(writing=True) as posts:
            recording.add_hints(posts, answers, reader.name, target)

    so_far = {text: Hint() for text, _, in_vain in asked if in_vain} | dict(memory.hints)
    choosing = FastSettings(seed=settings.seed, device=getattr(settings, "device", "auto"))
    choosing = settings if isinstance(settings, FastSettings) else choosing
    new = read_in_rounds(memory.pool.texts, reader, count, choosing, so_far, known, memory.labels, save)
    return replace(memory, hints=_latest(memory.hints, new))


def drift_findings(store: Store, memory: Memory) -> list[Finding]:
    """Compare posts that have no labels of their own with those of the last days that have."""
    tally, pool = memory.tally, memory.pool
    answers = [*(answer for rows in tally.given.values() for answer in rows), *tally.standing]
    targets = list(dict.fromkeys(answer.target for answer in sorted(answers, key=lambda a: a.id, reverse=True)))
    if not targets or pool.target in targets:
        return []
    if any(answer.sampled or answer.draw is not None for answer in answers):
        log.warning("The posts have changed, so the earlier random sample no longer measures them. Draw a new one.")
    hashes, earlier = store.labels.targets(targets[:_DAYS_FOR_DRIFT])
    findings = list(drift.check(earlier, list(compress(pool.texts, ~np.isin(text_hashes(pool.texts), hashes)))))
    if findings:
        log.warning("The new posts have drifted from the labelled ones. Label some of them in review.")
    return findings


def _with_texts(
    rows: Posts,
    arrival: Arrival,
    store: PostStore,
    history: Sequence[Answer],
    reread: matching.Rereading,
    named_day: str | None,
) -> Posts:
    """Rows with only an id get the text of the day that is named, of the same file as before, or of the one day."""
    today = matching.texts_by_id(arrival.given, set(rows.ids))
    bare = {i for i, text in zip(rows.ids, rows.texts, strict=True) if i and not text}
    days, targets, last = [], {one.id: one for one in store.targets()}, store.last_run()
    numberings = store.numberings()
    date = max(filter(None, arrival.days), default=now()[:10])
    own = matching.DayIds(last.id + 1 if last else 1, date, arrival.given.name, today)
    for (run, target), found in sorted(store.texts_by_id(list(bare)).items()):
        texts = {i: {reread(i, text) for text in texts} for i, texts in found.items()}
        if targets[target].checksum == arrival.checksum and texts == {i: today[i] for i in bare & today.keys()}:
            own = replace(own, number=run, date=targets[target].date)
        else:
            days.append(matching.DayIds(run, *numberings[run], texts))
    days.append(own)
    if named_day is not None:
        days = matching.named_days(days, named_day)
    elif bare and (before := matching.given_before(rows, history)):
        log.info("%s was given before, so its ids mean the posts that they meant then.", rows.origin)
        days = [replace(days[-1], texts=before)]
    return matching.with_texts(rows, today, days)


def _with_sample(labels: Posts, target: Posts, random: bool, drawn_before: set[str]) -> Posts:
    rows = set(matching.random_rows(labels, target, random, drawn_before))
    return replace(labels, sampled=[i in rows for i in range(len(labels))])


def _hints_in(rows: Posts) -> Hints:
    return {text: hint for text, hint in zip(rows.texts, rows.hints or [], strict=True) if text and hint}


def _latest(*given: Hints) -> Hints:
    return last_hints(pair for hints in given for pair in hints.items())


def _withdrawn_labels(files: Sequence[str], history: Sequence[Answer], store: PostStore) -> set[int]:
    names, found = {answer.origin for answer in history if answer.kind == "file"}, list[Answer]()
    origins = store.origins()
    kept = names | {Path(one).name for one in origins}
    for file in files:
        posts: set[str] = set()
        if EARLIER_LABELS in names and Path(file).expanduser().is_file():
            with suppress(InputError):
                rows = Reader(ReadOptions()).read(file, "labels")
                by_id = {answer.post_id: answer.text for answer in history if answer.origin == EARLIER_LABELS}
                labelled = (i for i, label in enumerate(rows.labels or []) if label is not None)
                posts = {post_key(rows.texts[i] or by_id.get(rows.ids[i], "")) for i in labelled}
        if not (own := from_file(history, file, posts)) and not any(is_named(file, origin) for origin in origins):
            raise InputError(
                f"--withdraw: expected the name of a file of labels, hints or fact-checks that this folder has kept "
                f"({listing(sorted(kept)) or 'it has none'}), but found {file!r}."
            )
        found += own
    if standing := {answer.id for answer in found if not answer.undone}:
        log.info("--withdraw takes back %s labels, of every day.", f"{len(standing):,}")
    return standing
