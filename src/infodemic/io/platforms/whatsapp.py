"""A chat exported from WhatsApp, on Android or iOS. It is a text file, and a message may have several lines."""

import re
from collections.abc import Iterable, Iterator

from infodemic.io.platforms.layout import Layout
from infodemic.io.records import text_at

COLUMNS = ["date", "sender", "text", "as_exported"]

_DAY = r"(?P<day>\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4})\.?"
_TIME = r"(?P<time>\d{1,2}[:.]\d\d(?:[:.]\d\d)?)\s?(?P<half>(?i:[ap]\.?\s?m\.?))?"
_STAMP = rf"{_DAY}[,،]?\s(?:[^\W\d]{{1,5}}\.?\s?)?{_TIME}(?:\s[^\d:\]-]{{1,14}})?"
"""Some languages have a word before or after the time."""
_STARTS = [
    re.compile(rf'[\u200e\u200f\ufeff]?{start}\s(?:(?P<sender>[^:"“„«]{{1,80}}):(?:\s|$))?(?P<text>.*)')
    for start in (rf"{_STAMP}\s[-–]", rf"\[{_STAMP}\]", rf"\[{_TIME},\s{_DAY}\]")
]
"""As Android writes it, as iOS does, and as it is copied from the desktop."""
_NOT_A_POST = re.compile(
    r"\u200e.*"  # iOS sets off all that it writes itself in this way, in any language
    r"|<[^<>]{1,40}>"  # Android's "<Media omitted>", in any language
    r"|\S+\.\w{3,4} \([^()]{1,30}\)"  # Android's "IMG-1.jpg (file attached)"
    r"|null|Missed (?:voice|video) call|(?:This message was deleted|You deleted this message|Mensagem apagada"
    r"|Se eliminó este mensaje|Ce message a été supprimé|Diese Nachricht wurde gelöscht)\.?"
)
_NOTE_AT_END = re.compile(r"(?:\u200e<[^<>\u200e]*>|\u200e\w+ omitted|<This message was edited>)$")
_MOST_NOTICES = 0.8
"""A new group's chat opens with a run of notices, of who made it and who joined, which have no sender."""


def _start(line: str) -> re.Match[str] | None:
    return next(filter(None, (start.fullmatch(line) for start in _STARTS)), None)


def is_chat(top: list[str]) -> bool:
    """Whether a file with these first lines is a chat."""
    starts = [_start(line) for line in top if line.strip()]
    senders = [start["sender"] for start in starts if start]
    return bool(starts and starts[0]) and senders.count(None) <= _MOST_NOTICES * len(senders)


def messages(lines: Iterable[str]) -> Iterator[list[str]]:
    """Yield each message's cells, in the order of `COLUMNS`."""
    start, rest = None, list[str]()
    for line in lines:
        if following := _start(line):
            if start:
                yield _row(start, rest)
            start, rest = following, []
        else:
            rest.append(line)
    if start:
        yield _row(start, rest)


def _row(start: re.Match[str], rest: list[str]) -> list[str]:
    date = f"{start['day']} {start['time'].replace('.', ':')} {start['half'] or ''}".strip()
    first = "" if _NOT_A_POST.fullmatch(start["text"]) else start["text"]
    text = _NOTE_AT_END.sub("", "\n".join([first, *rest]).strip()).strip() if start["sender"] else ""
    return [date, (start["sender"] or "").strip("\u200e\u202a\u202c~\u202f "), text, "\n".join([start[0], *rest])]


LAYOUT = Layout("WhatsApp", marks=(" ".join(COLUMNS),), reads="text", text=lambda message: text_at(message, "text"))
