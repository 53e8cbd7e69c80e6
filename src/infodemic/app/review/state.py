"""What one request sees: the stored posts and the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from infodemic.errors import InputError
from infodemic.records.fact_checks import FactCheck
from infodemic.records.hints import Stance
from infodemic.records.judgements import Answer, Judgement
from infodemic.store.queue import Queue
from infodemic.store.snapshot import Snapshot
from infodemic.store.tally import Tally
from infodemic.text.display import readable

View = dict[str, Any]
"""What the page is sent, as JSON."""
Number = Annotated[int, Field(gt=-(2**63), lt=2**63)]
"""One that SQLite can hold."""
_LISTED_CHARACTERS = 300


def listed(text: str) -> str:
    """As much of a post as a row of a list shows."""
    return readable(text[: 2 * _LISTED_CHARACTERS])[:_LISTED_CHARACTERS]


def fact_check_view(check: FactCheck | None, stance: str | None) -> View | None:
    if not check:
        return None
    return {"claim": check.claim, "url": check.url or None, "verdict": check.verdict, "stance": stance}


def pictures_view(queue: Queue, row: int) -> View:
    posts = queue.posts
    return {"pictures": len(posts.image_checksums[row]), "has_image_text": bool(posts.image_texts[row])}


class Labels:
    """One revision of the label store."""

    def __init__(
        self, revision: int, history: Sequence[Answer], judgements: list[Judgement], undoers: dict[str, str]
    ) -> None:
        self.revision, self.tally, self.judgements, self.undoers = revision, Tally(history), judgements, undoers
        self.verdicts, self.disputed = self.tally.verdicts, set(self.tally.conflicts)
        self.answers = {answer.id: answer for answer in history}
        self.history: dict[str, list[Answer]] = {}
        """By the post's key, oldest first."""
        for answer in history:
            self.history.setdefault(answer.key, []).append(answer)

    def shown(self, key: str) -> str | None:
        return "disputed" if key in self.disputed else self.verdicts.get(key)

    def changes(self, key: str) -> int:
        """A number that grows with each answer on the post, and each undo."""
        return sum(1 + answer.undone for answer in self.history.get(key, []))


@dataclass(frozen=True)
class Post:
    id: int
    """Its number in the post store. A post that only a label remembers has that answer's id, negated."""
    key: str
    text: str
    post_id: str | None
    day: int | None
    run: int = 0
    score: float | None = None
    flag: bool = False
    date: str | None = None
    link: str | None = None
    claim: int = 0
    stance: Stance | None = None


_SELECT = f"SELECT {', '.join(field.name for field in fields(Post))} FROM posts"


@dataclass(frozen=True)
class State:
    snapshot: Snapshot
    labels: Labels

    def select(self, query: str, *values: object) -> list[Any]:
        return self.snapshot.store.select(query, *values)

    @cached_property
    def dates(self) -> dict[int | None, str]:
        """By the day's id."""
        return {day.id: day.date for day in self.snapshot.store.days()}

    def post(self, number: int) -> Post:
        if answer := self.labels.answers.get(-number):
            return self._remembered(answer)
        if post := self._first("id = ?", number):
            return post
        raise InputError("That post is no longer in the run folder. Reload the page.")

    def post_with(self, key: str, text: str = "", post_id: str = "") -> Post:
        """Return the latest run's copy of a post: the one with this text and id, or else the highest."""
        order = "run DESC, text != ?, ifnull(post_id, '') != ?, score DESC, id"
        if post := self._first(f"key = ? ORDER BY {order} LIMIT 1", key, text, post_id):
            return post
        if key not in self.labels.history:
            raise InputError("The posts under review have changed. Try again in a moment.")
        return self._remembered(self.labels.history[key][-1])

    def copies(self, post: Post) -> int:
        """Among the posts that it was last given with, itself included."""
        return self.select("SELECT count(*) FROM posts WHERE key = ? AND run = ?", post.key, post.run)[0][0] or 1

    def only_labelled(self) -> list[Post]:
        """Return the labelled posts that are not in the post store: purged ones, and those from labels files."""
        query = "SELECT value FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM posts WHERE posts.key = value)"
        return [
            self._remembered(self.labels.history[key][-1]) for (key,) in self.select(query, list(self.labels.verdicts))
        ]

    def _first(self, where: str, *values: object) -> Post | None:
        for row in self.select(f"{_SELECT} WHERE {where}", *values):
            post = Post(*row)
            claim, stance = self.snapshot.decisions.placed(post.key, post.claim, post.stance)
            return replace(post, claim=claim, stance=stance)
        return None

    @cached_property
    def _day_of_pool(self) -> dict[str, int]:
        return dict(self.select("SELECT pool, day FROM targets"))

    def _remembered(self, answer: Answer) -> Post:
        return Post(-answer.id, answer.key, answer.text, answer.post_id, self._day_of_pool.get(answer.target))
