"""Joining what a run is given with what its folder has kept: labels, hints and fact-checks. Nothing is written here."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from infodemic.detect.detector import text_hashes
from infodemic.errors import InputError, listing
from infodemic.quality.auditing import drift
from infodemic.quality.auditing.findings import Finding
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Hints
from infodemic.records.labelled import Labelled
from infodemic.records.posts import Posts
from infodemic.sources.several import name_of
from infodemic.store.file_labels import drawn_for_others, from_files, label_changes
from infodemic.store.known_files import with_stored_texts
from infodemic.store.label_matching import Rereading, random_rows, with_texts
from infodemic.store.labels import Answer, LabelChanges
from infodemic.store.pool import Pool
from infodemic.store.posts import Hint
from infodemic.store.run_folder import Store
from infodemic.store.snapshot import hints_of
from infodemic.store.tally import Tally
from infodemic.text.repeats import post_key
from infodemic.workflows.inputs import Inputs

log = logging.getLogger(__name__)

_DAYS_FOR_DRIFT = 3


@dataclass(frozen=True)
class Memory:
    """The folder as it will be if the run succeeds."""

    tally: Tally
    labels: Labelled
    label_changes: LabelChanges
    hints: Hints
    new_hints: list[Hint]
    fact_checks: list[tuple[str, FactCheck]]
    withdrawn: Collection[str]


def recall(store: Store, inputs: Inputs, pool: Pool, labels_random: bool, withdrawn: Collection[str]) -> Memory:
    history, reread = store.labels.history(), Rereading([inputs.target, *inputs.labels, *inputs.hints])
    checks = [(name, FactCheck(**check)) for name, check in store.posts.kept("fact_checks") or []]
    if withdrawn:
        files = {a.origin for a in history if a.kind == "file"} | {name for name, _ in checks}
        _check_known(withdrawn, files.union(store.posts.hint_files()))
    texts = {a.id: text for a in history if (text := reread(a.post_id, a.text)) != a.text}
    first = LabelChanges(withdrawn=from_files(history, withdrawn), reread=texts)
    history = first.applied(history)
    if first.withdrawn:
        log.info("--withdraw takes back %s labels, of every day.", f"{len(first.withdrawn):,}")

    def attached(rows: Posts) -> Posts:
        ids = rows.ids or [""] * len(rows.texts)
        earlier = store.posts.texts_by_id(i for i, text in zip(ids, rows.texts, strict=True) if not text)
        earlier = {i: {reread(i, text) for text in found} for i, found in earlier.items()}
        return with_texts(replace(rows, texts=list(map(reread, ids, rows.texts))), inputs.target, earlier)

    labels = [attached(with_stored_texts(rows, history, inputs.target)) for rows in inputs.labels]
    labels = [_with_sample(rows, inputs.target, labels_random, history, pool) for rows in labels]
    changes = label_changes(labels, history, pool.target)
    tally = Tally(changes.applied(history))
    new_hints = [hint for rows in inputs.hints for hint in _hints(attached(rows))]
    hints = {post_key(hint.text): hint for hint in [*store.posts.hints(pool.keys, withdrawn), *new_hints]}
    return Memory(
        tally,
        tally.labelled(pool),
        LabelChanges(changes.added, changes.withdrawn | first.withdrawn, first.reread),
        hints_of(list(hints.values())),
        new_hints,
        _latest_checks([check for check in checks if check[0] not in withdrawn], inputs.fact_checks),
        withdrawn,
    )


def drift_findings(store: Store, tally: Tally, pool: Pool) -> list[Finding]:
    """Compare posts that have no labels of their own with those of the last days that have."""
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


def _with_sample(labels: Posts, target: Posts, random: bool, history: Sequence[Answer], pool: Pool) -> Posts:
    rows = set(random_rows(labels, target, random, drawn_for_others(history, pool.target)))
    return replace(labels, sampled=[i in rows for i in range(len(labels.texts))])


def _hints(rows: Posts) -> list[Hint]:
    name, pairs = name_of(rows), zip(rows.texts, rows.hints or [], strict=True)
    return [Hint(text, chance, name) for text, chance in pairs if text and chance is not None]


def _latest_checks(kept: list[tuple[str, FactCheck]], new: list[tuple[str, FactCheck]]) -> list[tuple[str, FactCheck]]:
    """A claim that is given again replaces what was kept of it."""
    again = {post_key(check.claim) for _, check in new}
    return [(name, check) for name, check in kept if post_key(check.claim) not in again] + new


def _check_known(withdrawn: Collection[str], files: set[str]) -> None:
    if unknown := sorted(set(withdrawn) - files):
        raise InputError(
            f"--withdraw: expected the name of a file of labels, hints or fact-checks that this folder has kept "
            f"({listing(sorted(files)) or 'it has none'}), but found {listing(unknown)}."
        )
