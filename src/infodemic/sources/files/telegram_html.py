"""Telegram Desktop's messages.html, as the records that its JSON export would have held."""

import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from selectolax.lexbor import LexborHTMLParser, LexborNode

from infodemic.errors import InputError
from infodemic.records.limits import MAX_HTML_TAGS
from infodemic.records.table import Blocks, Chunks, Table
from infodemic.sources.options import ReadOptions

_MESSAGE = re.compile(r'(?=<div class="message (?:default|service)\b)')
"""What people wrote is escaped, so only Telegram's own markup can match."""
_ID = re.compile(r"message(\d{1,19})")
"""The heading of a day has a negative number."""


def parse_html(blocks: Blocks, options: ReadOptions, origin: str) -> Chunks:
    def chunks() -> Iterator[Table]:
        _, *messages = _MESSAGE.split("".join(blocks()))  # Telegram starts a new file after 1,000 messages
        if not (records := list(_records(messages, origin))):
            raise InputError(
                f"{origin} is a web page, and the only pages that can be read are those of a chat exported from "
                "Telegram Desktop. Export the posts as CSV or JSON, or paste them into a .txt file, one on each line."
            )
        yield Table.from_records(records)

    return chunks


def _records(messages: list[str], origin: str) -> Iterator[dict[str, Any]]:
    sender = ""
    for html in messages:
        if html.count("<") > MAX_HTML_TAGS:
            raise InputError(f"{origin}: a message may have {MAX_HTML_TAGS:,} tags. Export the chat as JSON.")
        message = LexborHTMLParser(html).css_first(".message")
        if message is None or not (number := _ID.fullmatch(message.id or "")):
            continue
        record: dict[str, Any] = {"id": int(number[1]), "type": "service", "text": ""}
        if stamp := message.css_first(".message > .body > .date"):
            sender = _own_text(message, ".message > .body > .from_name") or sender  # a run of messages is named once
            record |= {"type": "message", **_dates(stamp.attrs.get("title") or ""), "from": sender}
            record |= _content(message)
        yield record


def _dates(title: str) -> dict[str, str]:
    """Older exports give no zone."""
    for form in ("%d.%m.%Y %H:%M:%S UTC%z", "%d.%m.%Y %H:%M:%S"):
        try:
            moment = datetime.strptime(title, form)
        except ValueError:
            continue
        local = {"date": moment.replace(tzinfo=None).isoformat()}
        return local | {"date_unixtime": str(int(moment.timestamp()))} if moment.tzinfo else local
    return {"date": title}


def _content(message: LexborNode) -> dict[str, Any]:
    question = _own_text(message, ".media_poll .question")
    photo = message.css_first("a.photo_wrap")
    content = {
        "photo": photo and photo.attrs.get("href"),
        "forwarded_from": _own_text(message, ".forwarded > .from_name"),
        "text": _text(message.css_first(".body > .text")),
        "poll": question and {"question": question},
        "reactions": [_reaction(reaction) for reaction in message.css(".reaction")],
    }
    return {name: value for name, value in content.items() if value}


def _text(node: LexborNode | None) -> str | list[Any]:
    """A string, or pieces if it has links."""
    if node is None:
        return ""
    for line_break in node.css("br"):
        line_break.replace_with("\n")
    pieces: list[Any] = []
    for part in node.iter(include_text=True):
        link = part.css_first('a[href^="http"]') if part.is_element_node else None
        pieces.append({"type": "text_link", "text": part.text(), "href": link.attrs["href"]} if link else part.text())
    if all(isinstance(piece, str) for piece in pieces):
        return "".join(pieces).strip()
    # The markup has a line break at each end.
    for end, strip in ((0, str.lstrip), (-1, str.rstrip)):
        if isinstance(pieces[end], str):
            pieces[end] = strip(pieces[end])
    return list(filter(None, pieces))


def _reaction(reaction: LexborNode) -> dict[str, Any]:
    """A reaction of a few people shows their pictures in place of a count."""
    count = _own_text(reaction, ".count")
    return {
        "emoji": _own_text(reaction, ".emoji"),
        "count": int(count) if re.fullmatch(r"\d{1,12}", count) else len(reaction.css(".userpic")),
    }


def _own_text(node: LexborNode, selector: str) -> str:
    """Without the elements inside it, such as "via @bot" after a name."""
    found = node.css_first(selector)
    return found.text(deep=False).strip() if found else ""
