"""Writing a run into `posts.sqlite`, and removing posts from it. Each call is part of its caller's transaction."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from itertools import compress
from typing import Any

import numpy as np

from infodemic.claims.matching import Match
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Hints
from infodemic.records.posts import Posts, with_image_text
from infodemic.sharing import for_each
from infodemic.store.arrival import Arrival
from infodemic.store.database import AMONG, now
from infodemic.store.pool import Pool
from infodemic.store.posts import PostStore, cells_of, in_run, searchable
from infodemic.store.queue import Queue
from infodemic.store.register import history_of
from infodemic.store.schema import POST_COLUMNS
from infodemic.store.shares import SAME_POSTS
from infodemic.store.snapshot import Snapshot
from infodemic.text.repeats import post_key

_LONGEST_ROW_NUMBER = 7
"""Digits. Such ids say nothing of a post, and outlive a purge, so that old labels cannot land on new posts."""


@dataclass(frozen=True)
class Scored:
    """What a detector says of each post that arrived."""

    scores: np.ndarray
    flags: np.ndarray
    matches: Sequence[Match | None]
    pooled: Collection[int]
    """The posts that the detector was fitted to, and that the random sample is drawn from."""
    pool: Pool
    blind_scores: np.ndarray


def add_run(store: PostStore, token: str, method: str, figures: Mapping[str, Any]) -> int:
    return _insert(store, "INSERT INTO runs VALUES (NULL, ?, ?, NULL, ?, ?)", token, now(), method, json.dumps(figures))


def set_figures(store: PostStore, run: int, figures: Mapping[str, Any]) -> None:
    store.select("UPDATE runs SET figures = ? WHERE id = ?", json.dumps(figures), run)


def add_posts(store: PostStore, run: int, arrival: Arrival, scored: Scored) -> np.ndarray:
    """Add the new posts and bring the others up to date. Return each one's number."""
    is_new = np.array(arrival.stored) == 0
    target = _add_target(store, run, arrival, scored)
    added = np.bincount(arrival.file_of_post[is_new], minlength=len(arrival.files)).tolist()
    imports = [
        add_import(store, run, "posts", file, count, checksums)
        for file, count, checksums in zip(arrival.files, added, arrival.checksums, strict=True)
    ]
    ((last,),) = store.select("SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'posts'")
    numbers = np.where(is_new, last + is_new.cumsum(), arrival.stored)
    day_ids = _days(store, target, arrival)
    _write_posts(store, run, arrival, scored, numbers, imports, day_ids)
    _add_members(store, run, target, arrival, numbers.tolist(), scored.pooled)
    moved = any(day is not None for day in compress(arrival.days, ~is_new))
    _count_days(store, run, target, [*day_ids.values()], moved)
    return numbers


def _write_posts(
    store: PostStore,
    run: int,
    arrival: Arrival,
    scored: Scored,
    numbers: np.ndarray,
    imports: list[int],
    day_ids: Mapping[str | None, int],
) -> None:
    database, posts = store.database, arrival.posts
    own = {column: cells_of(getattr(posts, name)) for name, column in POST_COLUMNS.items()}
    own["reach_unit"] = [None if reach is None else posts.reach_unit for reach in own["reach"]]
    keys = for_each(post_key, posts.texts)
    first = {"id": numbers.tolist(), "import": np.array(imports)[arrival.file_of_post].tolist(), "key": keys}
    said = {
        "run": [run] * len(posts),
        "score": cells_of(scored.scores),
        "flag": scored.flags.tolist(),
        "read_first": scored.flags.tolist(),
        "fact_check": [match and post_key(match.fact_check.claim) for match in scored.matches],
        "fact_check_similarity": [match and match.similarity for match in scored.matches],
        "fact_check_stance": [match and match.stance for match in scored.matches],
    }
    columns: dict[str, list[Any]] = first | own | said | {"day": [day_ids.get(day, 0) for day in arrival.days]}
    updates = [f"{name} = ifnull(excluded.{name}, {name})" for name in own] + [
        f"{name} = excluded.{name}" for name in said
    ]
    indexed = dict(
        store.select(f"SELECT id, ifnull(post_id, '') FROM posts WHERE id {AMONG}", list(filter(None, arrival.stored)))
    )
    database.executemany(
        f"INSERT INTO posts ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))}) ON CONFLICT (id) DO UPDATE "
        f"SET {', '.join(updates)}, day = ifnull(nullif(excluded.day, 0), day), key = excluded.key, "
        "import = iif(text = excluded.text, import, excluded.import)",  # with its pictures' words it is grouped anew
        zip(*columns.values(), strict=True),
    )
    database.executemany(
        "REPLACE INTO search (rowid, words) VALUES (?, ?)",
        (
            (number, searchable(f"{with_image_text(text, words) if words else text} {post_id}"))
            for number, text, words, post_id in zip(first["id"], posts.texts, posts.image_texts, posts.ids, strict=True)
            if number not in indexed or words or post_id not in ("", indexed[number])
        ),
    )


def set_scores(store: PostStore, before: Queue, after: Queue) -> None:
    """Store what the claims have changed of the posts' scores and flags, and of the list to read."""
    is_changed = ~np.isclose(before.scores, after.scores, 0, 0, equal_nan=True)
    rows = np.flatnonzero(is_changed | (before.flags != after.flags) | (before.read_first != after.read_first))
    columns = (
        cells_of(after.scores[rows]),
        *(column[rows].tolist() for column in (after.flags, after.read_first, after.numbers)),
    )
    store.database.executemany(
        "UPDATE posts SET score = ?, flag = ?, read_first = ? WHERE id = ?", zip(*columns, strict=True)
    )


def add_import(
    store: PostStore, run: int, role: str, file: Posts, added: int | None = None, checksums: Sequence[str] = ("", "")
) -> int:
    row = (role, file.name, path_of(file), len(file), added, *checksums, run)
    return _insert(
        store, "INSERT INTO imports SELECT NULL, id, target, ?, ?, ?, ?, ?, ?, ? FROM runs WHERE id = ?", *row
    )


def path_of(file: Posts) -> str:
    return str(file.path.resolve()) if file.path else ""


def origin_of(file: Posts) -> str:
    return path_of(file) or file.name


def add_hints(store: PostStore, hints: Hints, origin: str, target: str) -> None:
    """Each replaces that origin's earlier hint on the post. `target` is the checksum of the posts given with them."""
    rows = ((post_key(text), text, *astuple(hint), origin, target) for text, hint in hints.items())
    store.database.executemany("REPLACE INTO hints VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", rows)


def withdraw_hints(store: PostStore, origins: Collection[str]) -> None:
    store.select(f"DELETE FROM hints WHERE origin {AMONG}", list(origins))


def set_fact_checks(store: PostStore, checks: Iterable[tuple[str, FactCheck]]) -> None:
    set_rows(store, "fact_checks", [(post_key(check.claim), name, *astuple(check)) for name, check in checks])


def set_task(store: PostStore, sources: Iterable[Sequence[Sequence[Any]]], settings: Mapping[str, Any]) -> None:
    """Keep what the page needs to fit again. Each source is its texts and their labels."""
    set_rows(store, "sources", [(i, *post) for i, source in enumerate(sources) for post in zip(*source, strict=True)])
    set_rows(store, "settings", [(name, json.dumps(value)) for name, value in settings.items()])


def set_rows(store: PostStore, table: str, rows: Sequence[Sequence[object]]) -> None:
    store.select(f"DELETE FROM {table}")
    if rows:
        store.database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def purge(snapshot: Snapshot, keep_days: int) -> int:
    """Remove the posts of all but the days that were last run, and what quotes them. Return how many went.

    The last run's own posts always stay. So do the claims' numbers and figures, and the wording of a judged claim.
    """
    store, run = snapshot.store, snapshot.run.id
    latest = store.select(
        "SELECT day, max(run) FROM posts JOIN days ON days.id = day GROUP BY day ORDER BY 2 DESC, days.date DESC"
    )
    if not (going := [day for day, last_run in latest[keep_days:] if last_run != run]):
        return 0
    store.select("PRAGMA secure_delete = ON")
    history = history_of(store, snapshot.decisions, snapshot.reach_unit)
    store.select(f"DELETE FROM purged_claim_days WHERE day {AMONG}", going)
    store.database.executemany(
        "INSERT INTO purged_claim_days VALUES (?, ?, ?, ?, ?)",
        ((claim, day, *days[day]) for claim, days in history.items() for day in going if day in days),
    )
    gone = f"IN (SELECT id FROM posts WHERE day {AMONG})"
    ((count,),) = store.select(f"SELECT count(*) FROM posts WHERE day {AMONG}", going)
    for statement in (
        f"UPDATE targets SET purged = 1 WHERE id IN (SELECT target FROM target_posts WHERE post {gone})",
        f"DELETE FROM target_posts WHERE post {gone} AND (post_id NOT GLOB '[0-9]*' OR post_id GLOB '*[^0-9]*' "
        f"OR length(post_id) > {_LONGEST_ROW_NUMBER})",
        f"UPDATE days SET purged = 1 WHERE id {AMONG}",
    ):
        store.select(statement, going)
    _remove_posts(snapshot, gone, going)
    store.select(
        "DELETE FROM hints WHERE key NOT IN (SELECT key FROM posts) "
        "AND target NOT IN (SELECT checksum FROM targets WHERE NOT purged)"
    )
    store.select("INSERT INTO search (search) VALUES ('optimize')")  # until then the index keeps the words
    return count


def remove_misread(snapshot: Snapshot) -> tuple[int, int]:
    """Remove the posts that the last run's files gave when they were read otherwise, such as from another column.

    Return how many went, and how many stay because people have worked on some of them. A workbook's or an archive's
    bytes may hold several tables, so theirs always stay. So do posts with pictures, which a run may just not have read.
    """
    store, run, decisions = snapshot.store, snapshot.run.id, snapshot.decisions
    earlier = store.select(
        "SELECT old.id, old.target FROM imports new JOIN imports old USING (role, file_checksum, rows) "
        "WHERE new.run = ?1 AND old.run < ?1 AND role = 'posts' AND file_checksum != '' "
        "AND old.text_checksum != new.text_checksum AND new.name NOT LIKE '%.xlsx%' AND new.name NOT LIKE '%.zip'",
        run,
    )
    if not earlier:
        return 0, 0
    posts = store.select(
        f"SELECT id, key, claim FROM posts WHERE import {AMONG} AND run != ? AND image_checksums IS NULL "
        f"AND id NOT IN (SELECT post FROM target_posts WHERE target NOT {AMONG})",
        *([number for number, _ in earlier], run, [target for _, target in earlier]),
    )
    answered = {*decisions.corrected, *snapshot.tally.verdicts}
    if any(key in answered or claim in decisions.judged for _, key, claim in posts):
        return 0, len(posts)
    going = [number for number, *_ in posts]
    store.select(f"DELETE FROM target_posts WHERE post {AMONG}", going)
    _remove_posts(snapshot, AMONG, going)
    _count_days(store, run, snapshot.target.id, [], moved=True)
    return len(going), 0


def _remove_posts(snapshot: Snapshot, gone: str, values: list[int]) -> None:
    """`gone` is SQL for their numbers. What quotes them goes too, but for the wording of a judged claim."""
    store = snapshot.store
    store.select(f"DELETE FROM search WHERE rowid {gone}", values)
    store.select(f"DELETE FROM posts WHERE id {gone}", values)
    store.select("DELETE FROM thumbnails WHERE checksum NOT IN (SELECT value FROM posts, json_each(image_checksums))")
    store.select(
        "UPDATE claims SET wording = ifnull((SELECT text FROM posts WHERE claim = claims.id AND stance != 'disputes' "
        f"ORDER BY clarity DESC LIMIT 1), '') WHERE NOT by_model AND id NOT {AMONG} "
        "AND wording NOT IN (SELECT text FROM posts WHERE claim NOT NULL)",
        list(snapshot.decisions.judged),
    )


def _add_target(store: PostStore, run: int, arrival: Arrival, scored: Scored) -> int:
    keys, blind = bytes.fromhex("".join(scored.pool.drawn_keys)), scored.blind_scores.astype("<f4").tobytes()
    ((target,),) = store.select(
        "INSERT INTO targets VALUES (NULL, ?, ?, ?, '', '', ?, ?, ?, ?, 0, NULL, '') ON CONFLICT (checksum) DO UPDATE "
        "SET (pool, name, posts, run, drawn_keys, blind_scores, purged) = (?2, ?3, ?4, ?5, ?6, ?7, 0) RETURNING id",
        *(arrival.checksum, scored.pool.target, arrival.given.name, len(arrival.posts), run, keys, blind),
    )
    store.select("UPDATE runs SET target = ? WHERE id = ?", target, run)
    return target


def _add_members(
    store: PostStore, run: int, target: int, arrival: Arrival, numbers: list[int], pooled: Collection[int]
) -> None:
    """Every id is kept, since a file of labels may name a post by any that it has had, in a row or in an export."""
    in_pool, members = set(arrival.rows[list(pooled)].tolist()), dict[tuple[int, str], bool]()
    for row, (post, post_id) in enumerate(zip(arrival.post_of_row.tolist(), arrival.given.ids, strict=True)):
        if post >= 0:
            members.setdefault((numbers[post], post_id), row in in_pool)
    store.select("UPDATE target_posts SET pooled = 0 WHERE target = ?", target)
    numbered = defaultdict(set)
    for earlier, *member in store.select("SELECT run, post, post_id FROM target_posts WHERE target = ?", target):
        numbered[earlier].add(tuple(member))
    run = next((earlier for earlier, found in numbered.items() if found == members.keys()), run)
    store.database.executemany(
        "REPLACE INTO target_posts VALUES (?, ?, ?, ?, ?)",
        ((target, run, *one, is_in) for one, is_in in members.items()),
    )


def _days(store: PostStore, target: int, arrival: Arrival) -> dict[str | None, int]:
    """Return the number of each day that gains posts. Those with no dates make one day."""
    found: dict[str | None, int] = dict(store.select("SELECT date, id FROM days WHERE dated ORDER BY id"))
    found |= dict(store.select("SELECT '', id FROM days WHERE NOT dated AND target = ?", target))
    wanted = sorted({day for day in set(arrival.days) if day is not None})
    for date in wanted:
        if date not in found:
            row = (date or now()[:10], bool(date), arrival.given.name, target)
            found[date] = _insert(store, "INSERT INTO days VALUES (NULL, ?, ?, ?, ?, 0, 0)", *row)
    return {date: found[date] for date in wanted}


def _count_days(store: PostStore, run: int, target: int, gaining: list[int], moved: bool) -> None:
    """A purged day keeps its count, since posts that are given again cannot be told from new ones."""
    store.select(
        "UPDATE days SET posts = max(purged * posts, (SELECT count(*) FROM posts WHERE day = days.id)) "
        f"WHERE ? OR id {AMONG}",
        moved,
        gaining,
    )
    store.select("DELETE FROM days WHERE NOT posts")
    counts = Counter(dict(store.select(f"SELECT day, count(*) FROM posts WHERE {in_run(run)} GROUP BY +day")))
    ((day, most),) = counts.most_common(1)
    store.select(
        f"UPDATE targets SET (first_date, date) = (SELECT min(date), max(date) FROM days WHERE id {AMONG}), day = ? "
        "WHERE id = ?",
        list(counts),
        day if most >= SAME_POSTS * counts.total() else None,
        target,
    )


def _insert(store: PostStore, statement: str, *values: object) -> int:
    return store.select(f"{statement} RETURNING id", *values)[0][0]
