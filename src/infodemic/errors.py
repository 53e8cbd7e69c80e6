"""The failures that a user can put right. The command prints their message and exits with 2."""

import re
from collections.abc import Iterable

# What stands in quotes is a user's own text, and what stands in backticks is a command to type. Both stay as they are.
_OPTION = re.compile(r"""`[^`]*`|(?<!\w)'[^']*'|"[^"]*"|(?<![^\s(])--([a-z]+(?:-[a-z]+)*)""")
_KEYWORDS = {"from": "from_model"}


class InfodemicError(Exception):
    """Its message says what was expected, what was found and what to do.

    A message is written once, with the command's options. Python shows each as its keyword: `--text-column` as
    `text_column`.
    """

    def __str__(self) -> str:
        return _OPTION.sub(_as_keyword, self.for_command_line)

    @property
    def for_command_line(self) -> str:
        """The message as it was written, with `--options`. Use it to put one message inside another."""
        return super().__str__()


class InputError(InfodemicError, ValueError):
    """A file, a column, a label or a setting cannot be used."""


class NoRowsError(InputError):
    """An input has no rows at all."""


class ModelError(InfodemicError):
    """An encoder or a saved detector cannot be loaded."""


class CollapseError(InfodemicError):
    """Training gave a model that answers the same for every post."""


class ServerError(InfodemicError):
    """A language model's server cannot be reached, or gives no answers."""


def _as_keyword(found: re.Match[str]) -> str:
    return f"`{_KEYWORDS.get(found[1], found[1].replace('-', '_'))}`" if found[1] else found[0]


def listing(values: Iterable[object], most: int = 12) -> str:
    """Quote a few values for a message, each cut to a readable length."""
    texts = [str(value) for value in values]
    shown = ", ".join(repr(text if len(text) <= 40 else text[:40] + "…") for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
