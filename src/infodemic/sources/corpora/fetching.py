"""Downloading the corpora that have a fixed address and known checksums."""

import json
import logging
from importlib.resources import files
from pathlib import Path

import pooch

from infodemic.errors import InputError
from infodemic.files import checksum

log = logging.getLogger(__name__)


def known_files(name: str) -> dict[str, str]:
    """Map each of a corpus's files to its SHA-256."""
    return json.loads(files(__package__).joinpath("checksums.json").read_text("utf-8"))[name]


def download(url: str, checksums: dict[str, str], folder: Path) -> None:
    """Fetch what is missing. A file takes its name only after its checksum has matched."""
    pooch.get_logger().setLevel(logging.WARNING)
    for name, expected in checksums.items():
        path = folder / name
        if path.exists():
            if checksum(path) != expected:
                raise InputError(f"{path} differs from the published file. Move it away, and fetch again.")
            continue
        log.info("Fetching %s", path)
        try:
            pooch.retrieve(
                url + name,
                f"sha256:{expected}",
                path.name,
                path.parent,
                downloader=pooch.HTTPDownloader(timeout=60),
            )
        except ValueError:
            raise InputError(f"{url + name} did not match its checksum, and was not kept. Try again later.") from None
        except OSError as error:
            raise InputError(
                f"Could not download {url + name} ({type(error).__name__}). Check the network and the disk, and run "
                "the same command again."
            ) from None
