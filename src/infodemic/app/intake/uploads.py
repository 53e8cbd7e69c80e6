"""The files that people have added, each in a folder of its own inside the private run folder.

A file stays only while it is needed: until a run has stored what it holds or, for posts, until a run on other posts.
"""

import re
import shutil
import uuid
from collections.abc import Collection
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from infodemic.errors import InputError
from infodemic.files import whole_file
from infodemic.sources.files.packing import PACKINGS
from infodemic.sources.options import ReadOptions
from infodemic.store.database import now
from infodemic.swapping import WORK

MOST_FILE_BYTES = 500 << 20
"""About two million posts. Set by eye, as what a laptop can hold once it is read."""
MOST_FILES = 40
"""With the limit on a file, it bounds the disk that a page can fill. Set by eye."""

Role = Literal["posts", "labels", "fact_checks", "hints"]

_RECORD = ".upload.json"
_LONGEST_STEM, _LONGEST_SUFFIX = 160, 16
"""Bytes, and characters. Together they are within the 255 bytes that file systems allow."""
_UNSAFE = re.compile(r'[<>:"|?*`]')
_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)\d) *(\.|$)", re.IGNORECASE)
"""Windows opens a device for these names, in any folder."""


class Choices(BaseModel):
    """What a person has said about a file."""

    role: Role | None = None
    """None until its first reading has guessed it."""
    options: dict[str, Any] = {}
    random: bool = False
    day: str | None = Field(None, pattern=r"^(new|\d{1,9})$")
    """The number of the target that its ids belong to, or the posts that are being added with it."""

    def read_options(self) -> ReadOptions:
        return ReadOptions.parse(self.options | {"data_dir": None}, "reading")


class Upload(BaseModel):
    id: str
    name: str
    size: int
    by: str = ""
    time: str = ""
    outside: Path | None = None
    """Where a file that was given in the terminal lies. It comes from the store, and never from a request."""
    is_whole: bool = False
    is_used: bool = False
    """Whether it holds posts of the last run."""
    choices: Choices = Choices()
    preview: dict[str, Any] | None = None
    is_read: bool = False
    """Whether `preview` follows the latest choices."""


class Uploads:
    """Each call reads the disk, since a run with `--keep-days` may delete any of these folders."""

    def __init__(self, run_folder: Path) -> None:
        self.folder = run_folder / WORK / "uploads"

    def all(self) -> list[Upload]:
        found = []
        for record in self.folder.glob(f"*/{_RECORD}"):
            with suppress(FileNotFoundError):
                found.append(Upload.model_validate_json(record.read_bytes()))
        return sorted(found, key=lambda upload: upload.id)

    def get(self, upload_id: str) -> Upload:
        if found := [upload for upload in self.all() if upload.id == upload_id]:
            return found[0]
        raise InputError("That file is no longer here. Add it again.")

    def path(self, upload: Upload) -> Path:
        return upload.outside or self.folder / upload.id / upload.name

    def subfolder(self, name: str) -> Path:
        for path in (self.folder.parent, self.folder, self.folder / name):
            path.mkdir(0o700, exist_ok=True)
        return path

    def scratch(self, purpose: str) -> Path:
        return self.subfolder(f"scratch-{purpose}")

    def clear_scratch(self, purpose: str = "*") -> None:
        for path in self.folder.glob(f"scratch-{purpose}"):
            shutil.rmtree(path, ignore_errors=True)

    def begin(self, name: str, size: int, by: str, taken: Collection[str]) -> Upload:
        """Hints and fact-checks are known by their file's name, so it is made to differ from those `taken`."""
        name, others = safe_name(name), self.all()
        if size > MOST_FILE_BYTES:
            raise InputError(f"{name} is over {MOST_FILE_BYTES >> 20} MB, the limit for a file. Zip it, or split it.")
        if sum(not other.is_used for other in others) >= MOST_FILES:
            raise InputError(f"{name} was not added, since {MOST_FILES} files are waiting. Run, or remove some.")
        name = _unlike(name, [*taken, *(other.name for other in others)])
        upload = Upload(id=self._new_id(), name=name, size=size, by=by, time=now(), is_whole=not size)
        self.subfolder(upload.id)
        self.save(upload)
        self.path(upload).touch(0o600)
        return upload

    def append(self, upload: Upload, offset: int, piece: bytes) -> None:
        """A piece that is sent twice is written once."""
        path, end = self.path(upload), offset + len(piece)
        if upload.is_whole or offset > path.stat().st_size or end > upload.size:
            raise InputError(f"{upload.name} did not arrive in order. Remove it, and add it again.")
        try:
            with path.open("r+b") as stream:
                stream.seek(offset)
                stream.write(piece)
        except OSError as error:
            self.remove(upload)
            raise InputError(f"{upload.name} cannot be saved: {error.strerror}.") from None
        if end == upload.size:
            self.save(upload.model_copy(update={"is_whole": True}))

    def adopt(self, path: Path, options: dict[str, Any]) -> None:
        """List a file of posts that the last run was given in the terminal."""
        choices, size = Choices(role="posts", options=options), path.stat().st_size
        upload = Upload(
            id=self._new_id(), name=path.name, size=size, outside=path, is_whole=True, is_used=True, choices=choices
        )
        self.subfolder(upload.id)
        self.save(upload)

    def save(self, upload: Upload) -> None:
        with whole_file(self.folder / upload.id / _RECORD) as draft:
            draft.touch(0o600)
            draft.write_text(upload.model_dump_json(), encoding="utf-8")

    def remove(self, upload: Upload) -> None:
        shutil.rmtree(self.folder / upload.id, ignore_errors=True)

    def _new_id(self) -> str:
        """They sort in the order of adding. None comes twice, since a file of labels is known by its path."""
        last = max((int(upload.id.partition("-")[0]) for upload in self.all()), default=0)
        return f"{last + 1:09}-{uuid.uuid4().hex[:12]}"


def safe_name(given: str) -> str:
    """Return a name that any system takes for a plain file, with the extension that says its format."""
    name = "".join(filter(str.isprintable, re.split(r"[/\\]", given)[-1]))
    stem, suffix = _split(_UNSAFE.sub("_", name).strip(". "))
    stem = stem.encode()[:_LONGEST_STEM].decode(errors="ignore").lstrip("-. ").rstrip(". ") or "file"
    return f"_{stem}{suffix}" if _DEVICE.match(stem) else stem + suffix


def _split(name: str) -> tuple[str, str]:
    suffixes = Path(name).suffixes
    suffix = "".join(suffixes[-2:] if suffixes and suffixes[-1].lower() in PACKINGS else suffixes[-1:])
    return (name.removesuffix(suffix), suffix) if len(suffix) <= _LONGEST_SUFFIX else (name, "")


def _unlike(name: str, taken: Collection[str]) -> str:
    (stem, suffix), folded = _split(name), {other.casefold() for other in taken}
    numbered = (f"{stem} ({number}){suffix}" if number > 1 else name for number in count(1))
    return next(one for one in numbered if one.casefold() not in folded)
