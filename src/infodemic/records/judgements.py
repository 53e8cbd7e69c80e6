"""What people decide: a post's label, and anything about a claim. No run overrides either."""

from dataclasses import dataclass
from typing import Literal

from infodemic.text.repeats import post_key

Verdict = Literal["misinformation", "reliable", "unsure"]
Status = Literal["new", "checking", "published", "ignored"]

LABELS: dict[Verdict, int] = {"reliable": 0, "misinformation": 1}
VERDICTS = {label: verdict for verdict, label in LABELS.items()}


@dataclass(frozen=True)
class Answer:
    """A label on one post, which holds for its copies too."""

    verdict: Verdict
    text: str
    post_id: str = ""
    target: str = ""
    """The checksum of the pool that was under review."""
    reviewer: str = ""
    draw: int | None = None
    """The post's place in the random order of that pool, if it was drawn at random and shown without a score."""
    kind: Literal["post", "claim", "settled", "file"] = "post"
    origin: str = ""
    """The claim's number, or the file's name."""
    sampled: bool = False
    """Whether its file gave it as part of a random sample of the target."""
    file: int = 0
    """Which file gave it, since two may have one name and even, in turn, one path. 0 if that was not recorded."""
    path: str = ""
    id: int = 0
    time: str = ""
    batch: str = ""
    """What is given in one step is undone in one step."""
    undone: bool = False

    @property
    def key(self) -> str:
        return post_key(self.text)

    @property
    def giver(self) -> str:
        return self.origin if self.kind == "file" else self.reviewer


@dataclass(frozen=True)
class Judgement:
    """`value` is what was set, but for these kinds:

    - `new` made the claim, by a split of the one in `value` if there is one;
    - `merge` joins it to the one in `value`;
    - `move` puts `post` in it, or with 0 in none, from the one in `value`;
    - `fact_check` has one as JSON, and `rejection` the claim of one that does not fit.
    """

    kind: Literal[
        "text", "verdict", "status", "owner", "note", "new", "merge", "move", "stance", "fact_check", "rejection"
    ]
    claim: int
    value: str = ""
    post: str = ""
    """The key of the post that is moved, or whose stance is set."""
    author: str = ""
    id: int = 0
    time: str = ""
    batch: str = ""
    undone: bool = False
