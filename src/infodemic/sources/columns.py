"""Finding columns by their usual names."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from infodemic.errors import InputError
from infodemic.records.cells import Column, cells, is_filled, texts_of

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
_WEAK = TEXT.ranks[-2] | TEXT.ranks[-1]
_OTHER_NAMES = (
    "author user owner account sender from publisher music sticker card embed preview place location "
    "quote quoted quotedstatus quotedstatusresult quotedtweet quotedpost parent replyto replytomessage inreplyto "
    "error errors includes"
)
_OTHERS = frozenset(_OTHER_NAMES.split())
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
CLAIM = Role("claim", _ranks("claim"))
STANCE = Role("stance", _ranks("stance"))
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
LINK = Role(
    "link", _ranks("permalink permalinkurl posturl tweeturl postlink tweetlink messagelink webvideourl", "url", "link")
)


def _counts(name: str, *groups: str) -> Role:
    forms = ("{}s", "{}count", "{}scount", "num{}s", "n{}s", "total{}s", "post{}s", "numberof{}s")
    return Role(name, _ranks(*(" ".join(f.format(word) for word in group.split() for f in forms) for group in groups)))


COUNTS = {
    "people reached": Role("reach", _ranks("reach")),
    "views": _counts("views", "view impression", "play videoview"),
    "reposts": _counts("reposts", "repost retweet share reblog forward"),
    "likes": _counts("likes", "like favorite favourite digg", "reaction"),
    "upvotes": _counts("upvotes", "upvote"),
    "interactions": _counts("interactions", "interaction engagement"),
    "followers": _counts("followers", "follower userfollower authorfollower subscriber"),
}
REACH = Role("reach", ())
"""It is worked out from `COUNTS`, unless the user names its columns."""


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def is_weak(name: str) -> bool:
    """A photo, a link and a piece of music have a title or a caption too."""
    return plain(name.rpartition(".")[2]) in _WEAK


def is_of_another(name: str) -> bool:
    """Whether a nested field belongs to something other than the post, such as its author or a post that it quotes."""
    return not _OTHERS.isdisjoint(map(plain, name.split(".")[:-1]))


def find_column(
    fields: Fields, role: Role, origin: str, chosen: Sequence[str] = (), anywhere: bool = False
) -> int | None:
    """Return the place of the column that the user chose, else of the one with a usual name."""
    found = chosen_columns([name for name, _ in fields], chosen) or find_usual(fields, role, anywhere)
    if any(texts_of(fields[i][1]) != texts_of(fields[found[0]][1]) for i in found[1:]):
        places = ", ".join(f"{fields[i][0]!r} (column {i + 1})" for i in found)
        advice = f"Choose with --{role.name}-column." if role in (TEXT, LABEL, ID) else "Keep only one."
        raise InputError(f"{origin}: expected one {role.name} column, but found {places}. {advice}")
    return found[0] if found else None


def chosen_columns(names: Sequence[str], chosen: Sequence[str]) -> list[int]:
    for choice in chosen:
        exact = [i for i, name in enumerate(names) if name == choice]
        if found := exact or [i for i, name in enumerate(names) if plain(name) and plain(name) == plain(choice)]:
            return found
        if choice.isdecimal() and 1 <= int(choice) <= len(names):
            return [int(choice) - 1]
    return []


def find_usual(fields: Fields, role: Role, anywhere: bool = False) -> list[int]:
    """`anywhere` also takes weak names deep in a record, and the fields of other things."""
    # A filled column beats an empty one, and an object's own field beats that of an object inside it.
    merits = {
        i: (not any(map(is_filled, values)), name.removeprefix("extended_tweet.").count("."), rank)
        for i, (name, column) in enumerate(fields)
        if (rank := role.rank(name.rpartition(".")[2])) is not None
        and (anywhere or "." not in name or not (is_weak(name) or is_of_another(name)))
        and dict not in set(map(type, values := cells(column)))
    }
    return [i for i, merit in merits.items() if merit == min(merits.values())]
