"""Finding the text, label and id columns, by their usual names."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from infodemic.errors import InputError
from infodemic.io.table import Column, as_text, texts_of

log = logging.getLogger(__name__)

Fields = list[tuple[str, Column]]

MISINFO_NAMES = "misinfo misinformation disinfo disinformation fake fakenews false rumor rumour hoax misleading"
RELIABLE_NAMES = "real reliable true genuine accurate credible"


def _flags(names: str) -> frozenset[str]:
    return frozenset(f"{prefix}{name}" for name in names.split() for prefix in ("", "is"))


MISINFO_FLAGS, RELIABLE_FLAGS = _flags(MISINFO_NAMES), _flags(RELIABLE_NAMES)
"""Names of yes/no columns that say what yes means."""


@dataclass(frozen=True)
class Role:
    name: str
    ranks: tuple[frozenset[str], ...]
    """Usual names, best first. Two columns of the best rank present are ambiguous."""

    def rank(self, column: str) -> int | None:
        return next((i for i, names in enumerate(self.ranks) if plain(column) in names), None)


def _ranks(*groups: str) -> tuple[frozenset[str], ...]:
    return tuple(frozenset(group.split()) for group in groups)


TEXT = Role(
    "text",
    _ranks(
        "fulltext",
        "text",
        "tweettext posttext messagetext claimtext rawcontent",
        "tweet content body claim statement message post texts tweets posts claims selftext article sentence",
        "comment caption",
        "title headline",
    ),
)
LABEL = Role(
    "label",
    (
        frozenset({"label", "labels"}) | MISINFO_FLAGS | RELIABLE_FLAGS,
        *_ranks("verdict rating veracity class", "target"),
    ),
)
ID = Role("id", _ranks("idstr", "id", "postid tweetid statusid messageid claimid uuid"))
SAMPLED = Role("sampled", _ranks("sampled"))
HINT = Role("hint", _ranks("hint hints"))
DATE = Role(
    "date",
    _ranks(
        "createdat createdutc createdtime createtime creationtime postcreated publishedat postedat tweetcreatedat",
        "datetime timestamp unixtimestamp timestamputc timestampms dateutc",
        "date created published posted postdate tweetdate createddate datecreated creationdate dateposted sentat "
        "publisheddate publishdate publicationdate datepublished pubdate publishtime posttime",
        "time day fecha datum",
    ),
)
LINK = Role("link", _ranks("permalink permalinkurl posturl tweeturl postlink tweetlink messagelink", "url", "link"))


def _counts(name: str, *groups: str) -> Role:
    forms = ("{}s", "{}count", "{}scount", "num{}s", "n{}s", "total{}s", "post{}s", "numberof{}s")
    return Role(name, _ranks(*(" ".join(f.format(word) for word in group.split() for f in forms) for group in groups)))


COUNTS = {
    "views": Role("views", (*_counts("views", "view impression", "play videoview").ranks, frozenset({"reach"}))),
    "reposts": _counts("reposts", "repost retweet share reblog forward"),
    "likes": _counts("likes", "like favorite favourite digg upvote", "reaction"),
    "interactions": Role("interactions", (*_counts("", "interaction engagement").ranks, frozenset({"engagement"}))),
    "followers": _counts("followers", "follower userfollower authorfollower subscriber"),
}
REACH = Role("reach", ())
"""It is worked out from `COUNTS`, unless the user names its columns."""


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def find_column(
    fields: Sequence[tuple[str, Column]], role: Role, origin: str, chosen: Sequence[str] = (), quiet: bool = False
) -> tuple[str, list[str]] | None:
    """Return the name and cells of the column that the user chose, else of the one with a usual name."""
    named = chosen_columns([name for name, _ in fields], chosen)
    found = named or find_usual(fields, role)
    if not found:
        return None
    candidates = [(fields[i][0], texts_of(fields[i][1])) for i in found]
    if any(values != candidates[0][1] for _, values in candidates[1:]):
        places = ", ".join(f"{fields[i][0]!r} (column {i + 1})" for i in found)
        raise InputError(
            f"{origin}: expected one {role.name} column, but found {places}. Choose with --{role.name}-column."
        )
    name, values = candidates[0]
    if role is TEXT and not named:
        values = _with_short_text(fields, name, values)
        if not quiet and any(other != name and role.rank(other) is not None for other, _ in fields):
            log.info("%s: the posts are read from column %r. --text-column names another.", origin, name)
    return name, values


def _with_short_text(fields: Sequence[tuple[str, Column]], name: str, values: list[str]) -> list[str]:
    """X gives `full_text` only for posts that its `text` would cut short, and Reddit no `selftext` for a link."""
    stand_in = "text" if plain(name).endswith("fulltext") else "title" if plain(name).endswith("selftext") else None
    beside = name.rpartition(".")[0] if stand_in == "title" else ""
    short = next((cells for other, cells in fields if stand_in and plain(other) == plain(beside) + stand_in), None)
    if short is None:
        return values
    return [full if full.strip() else as_text(cell) for full, cell in zip(values, short, strict=True)]


def chosen_columns(names: Sequence[str], chosen: Sequence[str]) -> list[int]:
    for choice in chosen:
        exact = [i for i, name in enumerate(names) if name == choice]
        if found := exact or [i for i, name in enumerate(names) if plain(name) and plain(name) == plain(choice)]:
            return found
        if choice.isdecimal() and 1 <= int(choice) <= len(names):
            return [int(choice) - 1]
    return []


def find_usual(fields: Sequence[tuple[str, Column]], role: Role) -> list[int]:
    # A filled column beats an empty one, and an object's own field beats that of an object inside it.
    merits = {
        i: (not any(as_text(cell).strip() for cell in values), name.removeprefix("extended_tweet.").count("."), rank)
        for i, (name, values) in enumerate(fields)
        if (rank := role.rank(name.rsplit(".", 1)[-1])) is not None and dict not in set(map(type, values))
    }
    return [i for i, merit in merits.items() if merit == min(merits.values())]
