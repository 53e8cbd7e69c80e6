"""Downloading the corpora that have a fixed address and known checksums."""

import json
import logging
from importlib.resources import files
from pathlib import Path

import httpx2

from infodemic.errors import InputError
from infodemic.files import checksum, whole_file

log = logging.getLogger(__name__)

_WAIT_SECONDS = 60
"""For each piece of a reply. Set by eye."""


def known_files(name: str) -> dict[str, str]:
    """Map each of a corpus's files to its SHA-256."""
    return json.loads(files(__package__).joinpath("checksums.json").read_text("utf-8"))[name]


def download(url: str, checksums: dict[str, str], folder: Path) -> None:
    """Fetch what is missing. A file takes its name only after its checksum has matched."""
    for name, expected in checksums.items():
        path = folder / name
        if path.exists():
            if checksum(path) != expected:
                raise InputError(f"{path} differs from the published file. Move it away, and fetch again.")
            continue
        log.info("Fetching %s", path)
        try:
            with whole_file(path) as draft:
                reply = httpx2.get(url + name, follow_redirects=True, timeout=_WAIT_SECONDS).raise_for_status()
                draft.write_bytes(reply.content)
                if checksum(draft) != expected:
                    raise InputError(f"{url + name} did not match its checksum, and was not kept. Try again later.")
        except (OSError, httpx2.HTTPError) as error:
            raise InputError(
                f"Could not download {url + name} ({type(error).__name__}). Check the network and the disk, and run "
                "the same command again."
            ) from None
