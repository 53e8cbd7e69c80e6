"""A chat exported from WhatsApp, on Android or iOS. It is a text file, and a message may have several lines."""

import re
from collections.abc import Iterable, Iterator

from infodemic.sources.platforms.layout import Layout, text_at

COLUMNS = ["date", "sender", "text", "as_exported"]

_MONTH = r"[A-Z][a-z]{2,8}"
_DAY = (
    r"(?P<day>\d{1,4}\u200f?[./-] ?\d{1,2}\u200f?[./-] ?\d{1,4}"
    rf"|\d\d? {_MONTH},? \d{{4}}|{_MONTH} \d\d?, \d{{4}})\.?"
)
_TIME = r"(?P<time>\d{1,2}[:.]\d\d(?:[:.]\d\d)?+)\s?(?P<half>(?i:[ap]\.?\s?m\.?))?"
_BEFORE, _AFTER = r"(?:(?P<before>[^\W\d]{1,5})\.?\s?)?", r"(?:\s(?P<after>[^\d:\]-]{1,14}))?"
"""Some languages have a word before or after the time, which may say the half of the day."""
_HALVES = dict.fromkeys(["上午", "凌晨", "午前", "오전", "ص", "da madrugada", "da manhã", "vorm.", "nachts"], "AM")
_HALVES |= dict.fromkeys(
    ["下午", "傍晚", "晚上", "午後", "오후", "م", "da tarde", "da noite", "nachm.", "abends"], "PM"
)
_STAMP = rf"{_DAY}[,،]?\s{_BEFORE}{_TIME}{_AFTER}"
_MARKS = "\u200e\u200f\ufeff"


def _line(start: str) -> re.Pattern[str]:
    return re.compile(rf'[{_MARKS}]*{start}\s(?:(?P<sender>[^:"“„«]{{1,80}}):(?:\s|$))?(?P<text>.*)')


_ANDROID = [_line(rf"{_STAMP}\s[-–]"), _line(rf"{_TIME},\s{_DAY}\s[-–]")]
_STARTS = [*_ANDROID, _line(rf"\[[{_MARKS}]*{_STAMP}\]"), _line(rf"\[{_TIME},\s{_DAY}\]")]
"""As Android writes it and once did, as iOS does, and as it is copied from the desktop."""
_OLD_IOS = _line(rf"{_STAMP}:")
"""A line inside a message may look like this too, so it counts only in a chat that opens with it."""
_NOT_A_POST = re.compile(
    r"<[^<>]{1,40}>"  # Android's "<Media omitted>", in any language
    r"|\S+\.\w{3,4} [(<][^()]{1,30}[)>]"  # Android's "IMG-1.jpg (file attached)"
    r"|null|Missed (?:voice|video) call|(?:This message was deleted|You deleted this message|Mensagem apagada"
    r"|Se eliminó este mensaje|Ce message a été supprimé|Diese Nachricht wurde gelöscht|Dit bericht is verwijderd"
    r"|Pesan ini (?:telah )?dihapus|Questo messaggio è stato eliminato|Bu mesaj silindi|تم حذف هذه الرسالة)\.?"
)
_NOTE_AT_END = re.compile(
    r"(?:\u200e<[^<>\u200e]*>|\u200e\w+ omitted"
    r"|(?<!\S)\S+\.\w{3,4} • \u200e.{1,80}"  # iOS's "report.pdf • 3 pages"
    r"|<[^<>]{1,30}(?:edit|modifi|bearbeitet|bewerkt|düzenlendi|تعديل)[^<>]{0,20}>)$"  # Android's "<... was edited>"
)
_ATTACHMENT = re.compile(r"<[^<>:]{1,30}: ([^<>]{1,200})>|: \u200e?(\S{1,200}) [(<][^()]{1,30}[)>]$", re.MULTILINE)
_MOST_NOTICES = 0.8
"""A new group's chat opens with a run of notices, of who made it and who joined, which have no sender. Set by eye."""


def _matched(lines: Iterable[str]) -> Iterator[tuple[str, re.Match[str] | None]]:
    """Yield each line, with its parts if it starts a message."""
    layouts: list[re.Pattern[str]] = []
    for line in lines:
        if not layouts and line.strip():
            layouts = [_OLD_IOS, *_STARTS] if not _start(line, _STARTS) else _STARTS
        yield line, _start(line, layouts)


def _start(line: str, layouts: list[re.Pattern[str]]) -> re.Match[str] | None:
    for layout in layouts:
        if start := layout.fullmatch(line):
            return start
    return None


def is_chat(top: list[str]) -> bool:
    """Whether a file with these first lines is a chat."""
    starts = [start for line, start in _matched(top) if line.strip()]
    senders = [start["sender"] for start in starts if start]
    return bool(starts and starts[0]) and senders.count(None) <= _MOST_NOTICES * len(senders)


def messages(lines: Iterable[str]) -> Iterator[list[str]]:
    """Yield each message's cells, in the order of `COLUMNS`."""
    start, rest = None, list[str]()
    for line, following in _matched(lines):
        if following:
            if start:
                yield _row(start, rest)
            start, rest = following, []
        else:
            rest.append(line)
    if start:
        yield _row(start, rest)


def _row(start: re.Match[str], rest: list[str]) -> list[str]:
    first = start["text"].lstrip("\u200e")
    # iOS sets off all that it writes itself with this mark, in any language. On Android a person's text may have it.
    if _NOT_A_POST.fullmatch(first) or (first != start["text"] and start.re not in _ANDROID):
        first = ""
    text = _NOTE_AT_END.sub("", "\n".join([first, *rest]).strip()).strip() if start["sender"] else ""
    sender = (start["sender"] or "").strip("\u200e\u202a\u202c~\u202f ")
    return [_date(start.groupdict()), sender, text, "\n".join([start[0], *rest])]


def _date(stamp: dict[str, str]) -> str:
    half = stamp["half"] or _HALVES.get(stamp.get("after") or stamp.get("before", ""), "")
    date = f"{stamp['day']} {stamp['time'].replace('.', ':')} {half}".replace("\u200f", "").strip()
    return date if date.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), date)


LAYOUT = Layout(
    "WhatsApp",
    marks=(" ".join(COLUMNS),),
    reads="text",
    text="text",
    images=lambda message: list(map("".join, _ATTACHMENT.findall(text_at(message, "as_exported")))),
)
