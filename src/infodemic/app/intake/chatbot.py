"""Prompts that a person copies into a chatbot, and the replies that they paste back."""

import shutil
from collections.abc import Collection
from pathlib import Path

from infodemic.app.intake.uploads import Uploads
from infodemic.asking.replies import Answer
from infodemic.errors import InputError
from infodemic.records.hints import Hints
from infodemic.text.repeats import post_key
from infodemic.workflows.hints_file import HintsFile
from infodemic.workflows.prompts_folder import PromptsFolder

HINTS_NAME = "chatbot.csv"
_FOLDER = "chatbot"


class Chatbot:
    def __init__(self, uploads: Uploads) -> None:
        self._uploads, self._folder = uploads, uploads.folder / _FOLDER

    def prompts(self) -> PromptsFolder:
        return PromptsFolder(self._folder / "prompts")

    def new_hints(self, stored_keys: Collection[str]) -> Hints:
        """Return the answers that no run has stored yet."""
        return {text: hint for text, hint in self.prompts().hints.items() if post_key(text) not in stored_keys}

    def take_reply(self, text: str) -> int:
        """Return how many more posts have an answer."""
        prompts, reply = self.prompts(), self._uploads.subfolder(_FOLDER) / "reply.txt"
        before = len(prompts.hints)
        reply.write_text(text, encoding="utf-8-sig", errors="replace")
        try:
            prompts.take_replies([reply])
        except InputError:
            raise InputError("That text answers none of these prompts. Paste the chatbot's whole reply.") from None
        finally:
            reply.unlink()
        return len(prompts.hints) - before

    def file_of(self, hints: Hints) -> Path:
        (path := self._folder / HINTS_NAME).unlink(missing_ok=True)
        HintsFile(path, "chatbot").add({text: Answer("answered", hint) for text, hint in hints.items()}, {})
        return path

    def clear(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
