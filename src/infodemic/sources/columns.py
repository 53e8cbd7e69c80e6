"""The usual names of columns, and finding a column by its name and its cells."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from infodemic.errors import InputError
from infodemic.records.cells import Column, as_text, held_cells, is_filled, texts_of

Fields = list[tuple[str, Column]]


class Role:
    """What a column may be for, with its usual names as `plain` writes them. A name with dots is inside an object."""

    def __init__(self, name: str, *groups: str) -> None:
        """Each group is some names with spaces between, and the best group comes first."""
        self.name = name
        self.ranks = {usual: rank for rank, group in reversed(list(enumerate(groups))) for usual in group.split()}

    def rank(self, column: str) -> int | None:
        return self.ranks.get(plain(column))


def _each(forms: str, words: str) -> str:
    return " ".join(form.format(word) for form in forms.split() for word in words.split())


_MISINFO = _each(
    "{} is{}", "misinfo misinformation disinfo disinformation fake fakenews false rumor rumour hoax misleading"
)
_RELIABLE = _each("{} is{}", "real reliable true genuine accurate credible")
FLAGS = dict.fromkeys(_MISINFO.split(), 1) | dict.fromkeys(_RELIABLE.split(), 0)
"""Names of yes/no columns, each with the label that yes stands for."""

TEXT = Role(
    "text",
    "fulltext",
    "text",
    "tweettext posttext messagetext claimtext rawcontent",
    "tweet content body claim statement message post texts tweets posts claims selftext article sentence",
    "comment caption",
    "title headline",
)
RARE_TEXT = Role(
    "text",
    "正文 微博正文 内容 內容 本文 본문 내용 texto texte testo tekst teks текст",
    "mensagem mensaje nachricht conteúdo contenido",
    "postcontent tweetcontent postbody commenttext commentbody messagebody textcontent captiontext",
    "description desc",
    "summary snippet",
)
"""These often name something else, so they are read only where a file would otherwise be refused."""
LABEL = Role("label", f"label labels {_MISINFO} {_RELIABLE}", "verdict rating veracity class", "target")
SAMPLED = Role("sampled", "sampled")
HINT, CLAIM, STANCE = Role("hint", "hint hints"), Role("claim", "claim"), Role("stance", "stance")

ID = Role("id", "idstr", "id", "postid tweetid statusid messageid claimid uuid", "commentid resourceid 微博id")
DATE = Role(
    "date",
    "createdat createdutc createdtime createtime creationtime postcreated publishedat postedat tweetcreatedat "
    "createdatmillis fullcreatedat 完整日期",
    "datetime timestamp unixtimestamp timestamputc timestampms dateutc",
    "date created published posted postdate tweetdate createddate datecreated creationdate dateposted sentat "
    "publisheddate publishdate publicationdate datepublished pubdate publishtime posttime 发布时间 日期",
    "time day fecha datum",
)
TIME = Role("time", "time hora uhrzeit heure 时间")
ZONE = Role("zone", "timezone tz utcoffset timezoneoffset tzoffset")
LINK = Role(
    "link", "permalink permalinkurl posturl tweeturl postlink tweetlink messagelink webvideourl mclurl", "url", "link"
)

_ACCOUNTS = _each(
    "{0}{{}} {0}.{{}}",
    "author user account owner postowner sender from fromid profile creator authormeta extraauthorattributes",
)
AUTHOR = Role(
    "author",
    # A handle belongs to one account, and a name may not.
    _each(f"{{}} twitter{{}} {_ACCOUNTS}", "screenname handle") + " " + _each(_ACCOUNTS, "uniqueid acct shortname"),
    _each(f"{{}} channel{{}} {_ACCOUNTS}", "username") + " userposted",
    "author user account sender from poster postedby postauthor autor auteur 作者",
    _each(_ACCOUNTS, "name displayname nickname fullname") + " influencer 用户昵称",
    "pagename groupname channelname channeltitle",
    _each(_ACCOUNTS, "id idstr did userid channelid participantid") + " attributedto",
)
EXPANDED_LINKS = Role(
    "expanded_links", "expandedurls expandedurl urlsexpandedurl", "urls links outlinks sharedlinks entities.urls"
)
"""All of a post's links, in place of the short ones in its text."""
ATTACHED_LINKS = Role(
    "attached_links",
    "externalurl externallink postexternallink linkurl sharedurl sharedlink card.url media.webpage.url entities",
)
"""Links that a post carries beside its text."""
IMAGES = Role(
    "images",
    _each("{0} {0}s {0}url {0}urls {0}.url {0}s.url {0}file {0}path {0}name post{0}", "image photo picture pic img"),
    "media mediaurl mediaurls mediaattachments attachment attachments displayurl fullpicture 原始图片url 微博图片url",
    "file filename jetpackfeaturedmediaurl",
)

_COUNTS = "{}s {}count {}scount num{}s n{}s total{}s post{}s numberof{}s"
_STATISTICS = "publicmetrics.{} metrics.{} stats.{} statistics.{} engagement.{} counts.{}"


def _count(name: str, *groups: str, also: str = "", within: str = _STATISTICS) -> Role:
    own = [f"{_each(_COUNTS, words)} {also}" for words in groups]
    return Role(name, *own, *(_each(within, names) for names in own))


COUNTS = {
    "people reached": Role("reach", "reach estimatedreach potentialreach reachestimate totalreach"),
    "views": _count("views", "view impression", "play videoview", also="阅读数"),
    "reposts": _count("reposts", "repost retweet share reblog forward", also="转发数"),
    "likes": _count("likes", "like favorite favourite digg", "reaction attitude", also="点赞数"),
    "upvotes": _count("upvotes", "upvote"),
    "interactions": _count("interactions", "interaction engagement"),
    "followers": _count(
        "followers",
        "follower userfollower authorfollower subscriber",
        within="user.{} author.{} account.{} author.publicmetrics.{}",
    ),
}
"""By the words that follow such a number."""

_OTHER_NAMES = (
    "author user owner account sender from publisher music sticker card embed preview place location "
    "quote quoted quotedstatus quotedstatusresult quotedtweet quotedpost parent replyto replytomessage inreplyto "
    "error errors includes"
)
_OTHERS = frozenset(_OTHER_NAMES.split())
_EMPHASIS = re.compile(r"\*\*|</?(?:b|i|em|strong)>")
_NO_WORDS = re.compile(r"[-+\d.,\s]*|true|false", re.IGNORECASE)


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """A name without its case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", name).casefold()


def plain_path(name: str) -> str:
    """Likewise, but with the dots between an object and its fields."""
    return ".".join(map(plain, name.split(".")))


def spelling(value: str) -> str:
    """One form for a label in any case, spacing or emphasis, and for 1 as a spreadsheet's 1.0 or numpy's 1e+00."""
    value = unicodedata.normalize("NFKC", value).strip().casefold()
    value = _EMPHASIS.sub("", value) or value
    if number := re.fullmatch(r"(-?\d+)(?:[.,]0*)?(?:e[+-]?0+)?", value):
        return number[1]
    return re.sub(r"[\s_-]+", " ", value).strip(" .!") or value


def is_weak(name: str) -> bool:
    """A photo, a link and a piece of music have a title or a caption too."""
    return plain(name.rpartition(".")[2]) in ("comment", "caption", "title", "headline")


def is_of_another(name: str) -> bool:
    """Whether a nested field belongs to something other than the post, such as its author or a post that it quotes."""
    return not _OTHERS.isdisjoint(map(plain, name.split(".")[:-1]))


def holds_words(column: Column) -> bool:
    """Whether it has more than numbers, true and false."""
    return any(cell is not None and not _NO_WORDS.fullmatch(as_text(cell)) for cell in held_cells(column))


def find_column(fields: Fields, role: Role, origin: str, chosen: Sequence[str] = ()) -> int | None:
    """Return the place of the column that the user chose, else of the one with a usual name."""
    return only_one(
        fields, chosen_columns([name for name, _ in fields], chosen) or find_usual(fields, role), role, origin
    )


def only_one(fields: Fields, found: Sequence[int], role: Role, origin: str) -> int | None:
    if any(texts_of(fields[i][1]) != texts_of(fields[found[0]][1]) for i in found[1:]):
        places = ", ".join(f"{fields[i][0]!r} (column {i + 1})" for i in found)
        advice = f"Choose with --{role.name}-column." if role.name in ("text", "label", "id") else "Keep only one."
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


def find_usual(fields: Fields, role: Role, by_name_alone: bool = False) -> list[int]:
    """Return the best columns with a usual name. Several are a tie.

    `by_name_alone` also takes weak names deep in a record, the fields of other things, and texts without words.
    """
    found = {
        i: (name, values, rank)
        for i, (name, column) in enumerate(fields)
        if (rank := role.rank(name.rpartition(".")[2])) is not None
        and (by_name_alone or "." not in name or not (is_weak(name) or is_of_another(name)))
        and dict not in set(map(type, values := held_cells(column)))
    }
    needs_words = role.name == "text" and not by_name_alone and len(found) > 1
    # A filled column beats an empty one, and an object's own field beats that of an object inside it.
    merits = {
        i: (
            needs_words and not holds_words(values),
            not any(map(is_filled, values)),
            name.removeprefix("extended_tweet.").count("."),
            rank,
        )
        for i, (name, values, rank) in found.items()
    }
    best = min(merits.values(), default=None)
    return [i for i, merit in merits.items() if merit == best]
