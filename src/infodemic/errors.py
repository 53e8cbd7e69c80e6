"""The failures that a user can put right. The command prints their message and exits with 2."""

from collections.abc import Iterable


class InfodemicError(Exception):
    """Its message says what was expected, what was found and what to do."""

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


def listing(values: Iterable[object], most: int = 12) -> str:
    """Quote a few values for a message, each cut to a readable length."""
    texts = [str(value) for value in values]
    shown = ", ".join(repr(text if len(text) <= 40 else text[:40] + "…") for text in texts[:most])
    return shown + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
