"""Rewording the readers' and the run's messages for a page, which has controls where the command has options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

_CONTROLS = {
    "text_column": "“Text”",
    "id_column": "“Id”",
    "date_column": "“Date”",
    "author_column": "“Author”",
    "reach_column": "“Reach”",
    "label_column": "“Label”",
    "misinfo_value": "“What the labels mean”",
    "date_order": "“Date order”",
    "sheet": "“Sheet”",
    "encoding": "“Encoding”",
    "no_header": "“First row”",
    "quotes": "“Quotes”",
    "labels_day": "“Day of the ids”",
}
"""By their labels in `add-file.js`."""

_REWORDINGS = {
    r"\. --[a-z-]+ names (another|one)[^.]*": "",
    r" \(--max-posts\)": "",
    r"--misinfo-value, --reliable-value or --skip-value": "--misinfo-value",
    r", or name the column 'is_misinfo'": "",
    r"Name (?:another|the right column with) (--[a-z]+-column)": r"Choose another column with \1",
    r"Give --date-order day-first or month-first": "Say which comes first with --date-order",
    r"add --no-header, and give --text-column as a number": "say so with --no-header, and choose its --text-column",
    r"give --text-column its name and not its number; if it is a post, add": "rename it; if it is a post, say so with",
    r"--quotes enclose or --quotes plain": "--quotes",
    r"add --quotes plain": "say so with --quotes",
    r"(?<=, )(give|or give) --encoding": r"\1 its --encoding",
    r"Name its day, as in --labels-day \d+": "Choose its day with --labels-day",
    r"Labels in the target are never read: only --labels gives them": "To use it, add the file again, as labels",
    r"(Another run is writing to) .*": r"\1 this folder. Wait for it to end",
    r"Label some of them in review": "Label some of them",
    r"\b(?:in|of) the target\b": "among the posts",
}
# What stands in quotes is a user's own text, and stays as it is.
_QUOTED = re.compile(r"""(?<!\w)'(?:[^'\\]|\\.)*'|(?<!\w)"(?:[^"\\]|\\.)*\"""")
_HELD = "\0"
_OPTION = re.compile(r"(?<![^\s(])--([a-z]+(?:-[a-z]+)*)")
_FOLDERS = re.compile(r"(?<![^\s(])(?:[A-Za-z]:|~)?[/\\](?:[^\s/\\]+[/\\])+")
_BETWEEN_SENTENCES = re.compile(r"(?<=\.) (?=[A-Z`-])")


@dataclass(frozen=True)
class Message:
    text: str
    asks: list[str]
    """The controls that it points to."""
    file: str | None
    """The name of the file that it is about."""


def for_page(message: str, files: Iterable[Path], folder: Path) -> Message:
    """Paths become names. Options become the page's controls, and advice that needs a terminal is left out."""
    files = sorted(files, key=lambda path: -len(str(path)))
    about = next((path.name for path in files if str(path) in message), None)
    names = {str(path): path.name for path in [*files, folder]}
    held = list[str]()

    def hold(found: re.Match[str]) -> str:
        held.append(names.get(found[0], _without_folders(found[0], names)))
        return f"{_HELD}{len(held) - 1}{_HELD}"

    own = re.compile("|".join([*map(re.escape, names), rf"(?!'is_misinfo'\.)(?:{_QUOTED.pattern})"]))
    text = own.sub(hold, message.replace(_HELD, ""))
    for pattern, replacement in _REWORDINGS.items():
        text = re.sub(pattern, replacement, text)
    sentences = _BETWEEN_SENTENCES.split(_FOLDERS.sub("", text))
    text = " ".join(filter(_needs_no_terminal, sentences)) or sentences[0].replace("`", "")
    asks = [name for name in dict.fromkeys(_options_in(text)) if name in _CONTROLS]
    text = _OPTION.sub(lambda found: _CONTROLS.get(found[1].replace("-", "_"), found[1].replace("-", " ")), text)
    return Message(re.sub(rf"{_HELD}(\d+){_HELD}", lambda found: held[int(found[1])], text), asks, about)


def _without_folders(quoted: str, names: dict[str, str]) -> str:
    for path, name in names.items():
        quoted = quoted.replace(path, name)
    return quoted


def _options_in(text: str) -> list[str]:
    return [option.replace("-", "_") for option in _OPTION.findall(text)]


def _needs_no_terminal(sentence: str) -> bool:
    return "`" not in sentence and all(option in _CONTROLS for option in _options_in(sentence))
