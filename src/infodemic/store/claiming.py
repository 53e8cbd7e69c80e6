"""Putting a run's posts in claims that last.

A post's claim is found once. Only these posts are open to a run:

- those that it adds;
- those in no claim on a day that is still growing;
- those in no claim, for a claim that a person has made since the last run;
- while the target is the newest, and hints have said more of it, those that it brought and nobody has judged.

A new claim may have had a few posts on the days before. They stay out of it, and are counted as its forerunners.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress

import numpy as np

from infodemic.claims.assigning import EXAMPLES, LEAST_POSTS, Assignment, assign_claims
from infodemic.claims.bursts import burst_posts
from infodemic.encoders.embedding import Embedder
from infodemic.records.claims import Claim
from infodemic.records.fact_checks import FactCheck, Verdict
from infodemic.records.hints import Hints, Stance
from infodemic.records.labelled import content_checksum
from infodemic.records.posts import Posts
from infodemic.store.database import AMONG
from infodemic.store.decisions import Decisions
from infodemic.store.posts import PostStore, in_run
from infodemic.store.queue import Queue
from infodemic.store.register import compared_days, priority
from infodemic.store.snapshot import Snapshot
from infodemic.text.repeats import post_key, sample_of
from infodemic.text.words import encoder_text

_MOST_DORMANT = 1000
"""Claims with no post in the last run, and no judgement, that new posts can still join. It bounds a run's time."""
_MOST_STRAYS = 5000
"""Posts in no claim, of a growing day or the days before, that are grouped with a run's. It bounds its time too."""
_FEWEST_STRAYS = 1000
"""Of the days before, a run takes this many or as many as it has posts, so that a small one stays quick."""
_BURST_SHARE = 0.02
"""Of a run's posts, which the encoder reads for the bursts that the sample missed. Set by eye, for time and memory."""
_LEAST_SHARE_MATCHED = 1 / 3
"""Of a claim's posts, for their fact-check to be the claim's. Set by reading real streams' claims."""
_RATINGS: dict[str, Verdict] = {"misinformation": "debunked", "reliable": "confirmed"}
_TEACHING_POSTS = 3
"""Set by eye: enough for a claim's other wordings, and few enough that they are surely its own."""


def known_claims(store: PostStore, decisions: Decisions, only_judged: bool = False) -> list[Claim]:
    """The claims that new posts may join, as people have worded them and with the posts that they put there."""
    rows = store.select(
        "WITH last AS (SELECT max(last_run) FROM claims) SELECT id, wording, by_model, story FROM claims "
        f"WHERE joined IS NULL AND (last_run IN last OR id {AMONG} OR id IN ("
        "SELECT id FROM claims WHERE last_run NOT IN last ORDER BY last_run DESC LIMIT ?)) ORDER BY id",
        list(decisions.judged),
        _MOST_DORMANT,
    )
    placed = defaultdict(list)
    for text, claim, stance in _corrected(store, decisions):
        if stance == "repeats":
            placed[claim].append(text)
    claims = []
    for number, wording, by_model, story in (row for row in rows if row[0] in decisions.judged or not only_judged):
        clearest = store.select(
            f"SELECT text, max(clarity) FROM posts WHERE claim = ? AND stance = 'repeats' AND key NOT {AMONG} "
            "GROUP BY key ORDER BY 2 DESC, key LIMIT ?",
            *(number, decisions.corrected, EXAMPLES),
        )
        # A post with no clarity joined by its words or a link. It is a doubtful example, and has no embedding yet.
        read = [text for text, clarity in clearest if clarity] or [text for text, _ in clearest]
        examples = (*placed[number][: EXAMPLES // 2], *read)[:EXAMPLES]
        if not by_model and decisions.placed(post_key(wording), number, "repeats") != (
            decisions.claim(number),
            "repeats",
        ):
            wording = next(iter(examples), "")  # a person has moved the post that worded it
        typed = decisions.of(number).get("text")
        if decisions.claim(number) and (typed or wording or examples):
            claims.append(Claim(number, typed or wording, bool(by_model), examples, story or 0, bool(typed)))
    return claims


def _corrected(store: PostStore, decisions: Decisions) -> list[tuple[str, int, Stance | None]]:
    """The posts that people have placed, with the claim and stance of each."""
    query = f"SELECT key, text, claim, stance FROM posts WHERE key {AMONG} GROUP BY key"
    return [(text, *decisions.placed(key, *found)) for key, text, *found in store.select(query, decisions.corrected)]


def decided_claims(store: PostStore, decisions: Decisions) -> list[FactCheck]:
    """The desk's verdicts teach the detector as fact-checks do, by each claim's wording and its clearest posts."""
    return [
        FactCheck(str(claim.id), text, verdict=rating)
        for claim in known_claims(store, decisions, only_judged=True)
        if (rating := _RATINGS.get(decisions.of(decisions.claim(claim.id)).get("verdict", "")))
        for text in dict.fromkeys([claim.wording, *claim.examples[:_TEACHING_POSTS]])
        if text
    ]


def add_claims(snapshot: Snapshot, hints: Hints, embedder: Embedder | None, sample: Sequence[str]) -> None:
    """Give the open posts their claims and stories. `sample` has the texts that the encoder has time for."""
    store, run, target, judged = snapshot.store, snapshot.run.id, snapshot.target.id, list(snapshot.decisions.judged)
    said = [(post_key(text), hint.claim, hint.stance or "") for text, hint in hints.items() if hint.claim is not None]
    own = set(store.select(f"SELECT key FROM posts WHERE key {AMONG} AND run = ?", [key for key, *_ in said], run))
    said = sorted(hint for hint in said if hint[:1] in own)
    checksum = content_checksum(said) if said else ""
    is_rehinted = bool(store.select("SELECT 1 FROM targets WHERE id = ? AND grouped_hints != ?", target, checksum))
    store.select("UPDATE targets SET grouped_hints = ? WHERE id = ?", checksum, target)
    is_newest = not store.select("SELECT 1 FROM targets WHERE id > ?", target)

    added = "import IN (SELECT id FROM imports WHERE run = ?)"
    growing = [day for (day,) in store.select(
        f"SELECT DISTINCT day FROM posts CROSS JOIN days ON days.id = day WHERE {in_run(run)} AND {added} "
        "AND days.date >= (SELECT ifnull(max(date), '') FROM days WHERE target != ?)", run, target
    )]  # fmt: skip
    was_in = dict(
        store.select(
            f"SELECT id, claim FROM posts WHERE {in_run(run)} AND ({added} OR (claim IS NULL AND day {AMONG}) "
            f"OR (? AND import IN (SELECT id FROM imports WHERE target = ?) AND ifnull(claim, 0) NOT {AMONG})) "
            f"UNION ALL SELECT * FROM (SELECT id, claim FROM posts WHERE day {AMONG} AND run != ? AND claim IS NULL "
            "ORDER BY id DESC LIMIT ?)",
            *(run, growing, is_rehinted and is_newest, target, judged, growing, run, _MOST_STRAYS),
        )
    )
    watched = [number for (number,) in store.select("SELECT id FROM claims WHERE NOT last_run")]
    if was_in or is_rehinted or watched:
        _assign(snapshot, was_in, watched, hints, embedder, sample)
    store.select(
        f"UPDATE claims SET last_run = ? WHERE NOT last_run OR id IN (SELECT claim FROM posts WHERE {in_run(run)})", run
    )


def keep_fact_checks(store: PostStore, queue: Queue) -> None:
    """A claim takes the fact-check that enough of its posts match, and keeps it until they match another."""
    keys = {check: key for key, check in store.fact_checks_by_key().items()}
    making = ~queue.disputes & (queue.claims > 0)
    sizes, matched = Counter(queue.claims[making].tolist()), defaultdict(list)
    for row in np.flatnonzero(making).tolist():
        if (match := queue.matches[row]) and match.fact_check in keys:
            matched[int(queue.claims[row])].append(match)
    for claim, matches in matched.items():
        ((check, count),) = Counter(match.fact_check for match in matches).most_common(1)
        if count >= _LEAST_SHARE_MATCHED * sizes[claim]:
            ((stance, _),) = Counter(match.stance for match in matches if match.fact_check == check).most_common(1)
            store.select(
                "UPDATE claims SET fact_check = ?, fact_check_stance = ? WHERE id = ?", keys[check], stance, claim
            )


def _assign(
    snapshot: Snapshot,
    was_in: dict[int, int | None],
    watched: list[int],
    hints: Hints,
    embedder: Embedder | None,
    sample: Sequence[str],
) -> None:
    """`was_in` has the open posts, with the claims that they leave."""
    store, decisions = snapshot.store, snapshot.decisions
    reopened = [number for number, claim in was_in.items() if claim]
    store.select(f"UPDATE posts SET claim = NULL, stance = NULL WHERE id {AMONG}", reopened)
    emptied = {number for (number,) in store.select(
        "SELECT id FROM claims WHERE target = ? AND NOT EXISTS (SELECT 1 FROM posts WHERE claim = claims.id)",
        snapshot.target.id,
    )} & set(was_in.values())  # fmt: skip
    known = [claim for claim in known_claims(store, decisions) if claim.id not in emptied]
    own = snapshot.posts(in_run(snapshot.run.id), lean=True)
    compared = [day.id for day in compared_days(store, snapshot.target)[0]]
    unclaimed = f"SELECT id FROM posts WHERE day {AMONG} AND claim IS NULL AND run != ?"
    pooled = _pooled(store)
    earlier = [number for (number,) in store.select(unclaimed, compared, snapshot.run.id)]
    room = min(_MOST_STRAYS, max(_FEWEST_STRAYS, len(own)))
    offered = sample_of([number for number in earlier if number in pooled], room, 0)
    strays = snapshot.posts(f"id {AMONG}", np.setdiff1d([*was_in, *offered], own.numbers).tolist(), lean=True)
    first = decisions.first_free_number(store.claims())
    ((last_story,),) = store.select(
        "SELECT max(story) FROM (SELECT story FROM posts UNION ALL SELECT story FROM claims)"
    )
    posts = Posts.joined([own.posts, strays.posts]) if len(strays) else own.posts
    wordings = {claim.id: encoder_text(claim.wording or claim.examples[0]) for claim in known}
    taught = [
        (encoder_text(text), wordings[claim], stance)
        for text, claim, stance in _corrected(store, decisions)
        if stance and claim in wordings
    ]
    embedded = [*sample, *compress(strays.posts.texts, map(pooled.__contains__, strays.numbers.tolist()))]
    if np.isin(own.numbers, list(was_in)).sum() > len(sample):
        embedded += _beyond_sample(own, sample)
    found = assign_claims(
        posts.texts,
        embedder,
        known,
        hints,
        embedded,
        first,
        first_story=(last_story or 0) + 1,
        shared_links=posts.shared_links,
        images=posts.shared_images,
        taught=taught,
    )

    numbers = np.concatenate([own.numbers, strays.numbers])
    present = np.concatenate([own.claims, strays.claims])
    is_watched = np.isin(found.ids, watched) & (present == 0)
    is_open = np.isin(numbers, list(was_in)) | is_watched
    ids = _without_twins(found.ids, present, first) * is_open
    scores = np.nan_to_num(np.concatenate([own.scores, strays.scores]))
    sizes, totals = np.bincount(ids, minlength=first), np.bincount(ids, scores, minlength=first)
    ids[(ids >= first) & (sizes[ids] < LEAST_POSTS)] = 0
    # So that a first run's claims read roughly 1, 2, 3 from the top.
    new = sorted(set(ids[ids >= first].tolist()), key=lambda i: -priority(float(totals[i] / sizes[i]), int(sizes[i])))
    heirs = _heirs([was_in.get(number) for number in numbers.tolist()], ids.tolist(), emptied)
    number_of = {heir: old for old, heir in sorted(heirs.items(), reverse=True) if heir >= first}
    number_of |= {one: number for number, one in enumerate((one for one in new if one not in number_of), first)}

    _write_claims(snapshot, found, first, number_of)
    forerunners: dict[tuple[int, int], float] = defaultdict(float)
    days, is_free = np.concatenate([own.days, strays.days]), present == 0
    for row in np.flatnonzero(is_free & ~is_open & np.isin(days, compared) & np.isin(found.ids, list(number_of))):
        if found.stances[row] != "disputes":
            forerunners[number_of[found.ids[row]], int(days[row])] += (
                1 if row < len(own) else len(earlier) / len(offered)
            )
    store.select(f"DELETE FROM forerunners WHERE claim {AMONG}", list(emptied))
    store.database.executemany(
        "INSERT INTO forerunners VALUES (?, ?, ?)", ((*at, round(n)) for at, n in forerunners.items())
    )
    store.database.executemany(
        "UPDATE claims SET joined = ? WHERE id = ?",
        ((number_of.get(heir, heir), old) for old, heir in heirs.items() if number_of.get(heir) != old),
    )
    rows = zip(
        ids.tolist(), found.stances, found.clarity.tolist(), found.stories.tolist(), numbers.tolist(), strict=True
    )
    store.database.executemany(
        "UPDATE posts SET claim = ?, stance = ?, clarity = ?, story = ? WHERE id = ?",
        (
            (number_of.get(claim, claim) or None, stance if claim else None, clarity, story or None, number)
            for claim, stance, clarity, story, number in compress(rows, is_open)
            if claim or story or was_in.get(number)
        ),
    )


def _beyond_sample(own: Queue, sample: Sequence[str]) -> list[str]:
    """A few posts of each rumour that may be too rare for the sample: those with a fact-check, and the bursts."""
    texts, matched = own.posts.texts, defaultdict(set)
    for text, match in zip(texts, own.matches, strict=True):
        if match:
            matched[match.fact_check].add(text)
    most = max(len(sample) // 4, int(_BURST_SHARE * len(own)))
    checked = [text for some in matched.values() for text in sample_of(sorted(some), EXAMPLES, 0)]
    return sample_of(sorted(checked), most, 0) + burst_posts(texts, np.nan_to_num(own.scores), sample, most)


def _pooled(store: PostStore) -> set[int]:
    """The posts of each target, or past `--max-posts` those of its random sample. The encoder has read them before."""
    return {number for (number,) in store.select("SELECT post FROM target_posts WHERE pooled")}


def _write_claims(snapshot: Snapshot, found: Assignment, first: int, number_of: dict[int, int]) -> None:
    """A claim that someone has judged keeps the wording that they saw."""
    store = snapshot.store
    for claim in found.claims:
        if claim.id in number_of:
            store.select(
                "INSERT INTO claims (id, wording, by_model, story, target, first_run, last_run) "
                "VALUES (?, ?, ?, ?, ?, ?6, ?6) ON CONFLICT (id) DO UPDATE SET wording = ?2, by_model = ?3, story = ?4",
                *(number_of[claim.id], claim.wording, claim.by_model, claim.story or None),
                *(snapshot.target.id, snapshot.run.id),
            )
        elif claim.id < first and claim.id not in snapshot.decisions.judged:
            store.select("UPDATE claims SET wording = ?, by_model = 1 WHERE id = ?", claim.wording, claim.id)
    stories = {claim: story for claim, story in zip(found.ids.tolist(), found.stories.tolist(), strict=True) if story}
    store.database.executemany(
        "UPDATE claims SET story = ?2 WHERE id = ?1 AND story IS NULL",
        (one for one in stories.items() if one[0] < first),
    )


def _without_twins(ids: np.ndarray, present: np.ndarray, first: int) -> np.ndarray:
    """A new claim is a known one in other words if half of its posts are in that already."""
    same, sizes = np.arange(ids.max(initial=0) + 1), np.bincount(ids)
    in_both = (ids >= first) & (present > 0)
    for (new, known), count in Counter(zip(ids[in_both].tolist(), present[in_both].tolist(), strict=True)).items():
        if 2 * count >= sizes[new]:
            same[new] = known
    return same[ids]


def _heirs(before: list[int | None], after: list[int], emptied: set[int]) -> dict[int, int]:
    """Map each claim that was grouped again to the one that now holds at least half of its posts."""
    sizes, pairs = Counter(before), Counter(zip(before, after, strict=True))
    return {old: new for (old, new), count in pairs.items() if old in emptied and new and 2 * count >= sizes[old]}
