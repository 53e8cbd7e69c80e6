"""The folder of prompts that a person pastes into a chatbot, which is also the record of what came back."""

import logging
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from infodemic.asking.prompt import BATCH, Prompt, prompts_for, tokens_in
from infodemic.asking.replies import read_reply
from infodemic.errors import InputError, counted, listing
from infodemic.files import LITTER, whole_file
from infodemic.records.hints import Hint, Hints

log = logging.getLogger(__name__)

_RECORD = ".prompts.json"
_SMALLER_BATCH = BATCH // 2
"""For posts that a reply passed over. Any smaller, and there would be too much to paste."""
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_DIGITS = 6
"""So that a miscopied number, or one from another folder's replies, is hardly ever that of a post here."""


class _Record(BaseModel):
    prompts: list[Prompt] = []
    claims: list[str] = []
    """In the order of their tags, which never change, since one chat may hold many prompts."""
    hints: dict[str, Hint] = {}


class PromptsFolder:
    def __init__(self, path: Path) -> None:
        self._path, self._record = path, _Record()
        if (path / _RECORD).exists():
            try:
                self._record = _Record.model_validate_json((path / _RECORD).read_bytes())
            except ValidationError:
                raise InputError(f"{path / _RECORD} is damaged. Give --prompts a new folder.") from None
        elif path.exists() and (not path.is_dir() or {one.name for one in path.glob("[!.]*")} - LITTER):
            raise InputError(
                f"--prompts: expected a new folder, or one that `ask` wrote, but {path} holds other things."
            )

    @property
    def hints(self) -> dict[str, Hint]:
        """The answers so far."""
        return self._record.hints

    def asked(self) -> dict[str, Hint]:
        """Also an empty hint for each post that waits for its answer."""
        return {text: self.hints.get(text, Hint()) for one in self._record.prompts for text in one.posts.values()}

    def waiting(self) -> list[Path]:
        """The prompts that have had no reply."""
        latest = self._latest_prompts()
        return [self._file(i) for i in sorted({i for text, i in latest.items() if text not in self.hints})]

    def add(self, posts: Sequence[str], hints: Hints, size: int = BATCH) -> None:
        """Write prompts for these posts, with the claims of the hints that fit them."""
        record = self._record
        record.claims = list(dict.fromkeys([*record.claims, *(hint.claim for hint in hints.values() if hint.claim)]))
        taken = {number for earlier in record.prompts for number in earlier.posts}
        prompts = prompts_for(posts, hints, size, _DIGITS, taken, record.claims)
        self._path.mkdir(parents=True, exist_ok=True)
        if not record.prompts:
            self._path.chmod(0o700)
            self._save()  # or a run that is killed here would leave a folder that is taken for another's
        for prompt in prompts:
            _write_privately(self._file(len(record.prompts)), prompt.text)
            record.prompts.append(prompt)
        self._save()
        tokens = sum(tokens_in(prompt.text) for prompt in prompts)
        written = f"{counted(len(posts), 'post')} in {counted(len(prompts), 'prompt')}"
        log.info("Wrote the text of %s to %s: about %s tokens.", written, self._path, f"{round(tokens, -1):,}")

    def take_replies(self, files: Sequence[Path]) -> None:
        """Keep the first answer for each post, and write new prompts for the posts that a reply passed over."""
        record = self._record
        if not record.prompts:
            raise InputError(f"--prompts: expected the folder that holds the prompts, but {self._path} has none.")
        found = {file: read_reply(_text_of(file), *record.prompts) for file in files}
        if empty := [file.name for file, hints in found.items() if not hints]:
            problem = f"Found no answer to the prompts of {self._path} in {listing(empty)}."
            if len(empty) == len(found):
                raise InputError(f"{problem} Save the chatbot's reply as plain text, and check --prompts.")
            log.warning("%s", problem)
        for hints in found.values():
            record.hints |= {text: hint for text, hint in hints.items() if text not in record.hints}
        self._save()

        latest = self._latest_prompts()
        replied = {i for text, i in latest.items() if text in self.hints}
        if missed := [text for text, i in latest.items() if i in replied and text not in self.hints]:
            log.warning("The replies have no clear answer for %s.", counted(len(missed), "post"))
            self.add(missed, self.hints, _SMALLER_BATCH)

    def _latest_prompts(self) -> dict[str, int]:
        return {text: i for i, prompt in enumerate(self._record.prompts) for text in prompt.posts.values()}

    def _file(self, index: int) -> Path:
        return self._path / f"prompt-{index + 1:03}.txt"

    def _save(self) -> None:
        _write_privately(self._path / _RECORD, self._record.model_dump_json())


def _write_privately(path: Path, text: str) -> None:
    with whole_file(path) as draft:
        draft.touch(0o600)
        draft.write_text(text, encoding="utf-8")


def _text_of(path: Path) -> str:
    import chardet  # slow to import

    if not path.is_file():
        raise InputError(f"--answers: expected a file that holds a chatbot's reply, but {path} is not a file.")
    data = path.read_bytes()
    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)["encoding"]
    return data.decode(encoding or "utf-8", "replace")
