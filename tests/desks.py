"""Looking into a run folder, and filling one without an encoder."""

import numpy as np

from infodemic.records.judgements import Answer
from infodemic.records.posts import Posts
from infodemic.store import recording
from infodemic.store.arrival import arrival_of
from infodemic.store.claiming import add_claims, keep_fact_checks
from infodemic.store.labels import LabelStore
from infodemic.store.pool import Pool
from infodemic.store.run_folder import Store, open_run
from infodemic.store.snapshot import Snapshot
from infodemic.store.tally import Tally


def tally(folder):
    return Tally(LabelStore(folder).history())


def pool_of(folder):
    with open_run(folder).snapshot() as snapshot:
        return snapshot.store.pool(snapshot.run.target)


def answer(store, text, verdict="misinformation", reviewer="a", batch=None, **fields):
    return store.add([Answer(verdict, text, reviewer=reviewer, **fields)], batch)


def add_run(folder, *files, scores=0.5, matches=None, hints=None, **columns):
    """Record a run as `adapt` does, with the given scores, and with claims that are grouped by their words."""
    files = [one if isinstance(one, Posts) else Posts.of(one, **columns) for one in files]
    store, hints = Store(folder), hints or {}
    with store.posts(writing=True) as posts:
        arrival = arrival_of(files, posts)
        count, pool = len(arrival.posts), Pool(arrival.posts.texts, arrival.posts.ids)
        scores = np.broadcast_to(scores, count).astype(float)
        flags, blind = scores > 0.8, np.full(count, np.nan)
        scored = recording.Scored(scores, flags, matches or [None] * count, range(count), pool, blind)
        figures = {"reach_unit": arrival.posts.reach_unit, "to_read": int(flags.sum()), "flagged": int(flags.sum())}
        figures |= {"warnings": [], "budget": None, "unread": 0, "fact_checks": int(matches is not None)}
        recording.add_posts(posts, recording.add_run(posts, "", "fast", figures), arrival, scored)
        checks = [("checks.csv", check) for check in dict.fromkeys(one.fact_check for one in matches or [] if one)]
        recording.set_fact_checks(posts, checks or posts.fact_checks())
        add_claims(Snapshot(posts, tally(folder), store.labels.judgements()), hints, None, arrival.posts.texts)
        keep_fact_checks(posts, Snapshot(posts, tally(folder), store.labels.judgements()).queue)
    return folder


def claim_rows(folder):
    """The rows that `claims.csv` would have."""
    with open_run(folder).snapshot() as snapshot:
        return [entry.row() for entry in snapshot.register(snapshot.queue).ranked]
