"""The public corpora, by name: `liar`, `constraint:test`."""

from pathlib import Path

import platformdirs

from infodemic.errors import InputError, listing
from infodemic.records.table import Table
from infodemic.sources.corpora.catalogue import CORPORA
from infodemic.sources.corpora.layouts import STANDARD, Splits


def is_name(text: str) -> bool:
    return text.partition(":")[0].lower() in CORPORA


def folder_of(name: str, data_dir: Path | None) -> Path:
    return Path(data_dir or platformdirs.user_data_path("infodemic")).expanduser() / name


def how_to_get(name: str, data_dir: Path | None) -> str:
    by_hand = CORPORA[name].by_hand
    return f"{by_hand}, into {folder_of(name, data_dir)}" if by_hand else f"Run `infodemic datasets fetch {name}`"


def read_splits(name: str, data_dir: Path | None) -> Splits:
    folder = folder_of(name, data_dir)
    try:
        splits = CORPORA[name].read(folder)
    except FileNotFoundError as error:
        raise InputError(
            f"Expected the corpus {name} in {folder}, but {Path(error.filename or str(error)).name} is not there. "
            f"{how_to_get(name, data_dir)}, or give another --data-dir."
        ) from None
    except (KeyError, IndexError, ValueError) as error:
        raise InputError(
            f"{folder} does not hold {name} in its publisher's layout ({error!r}). {how_to_get(name, data_dir)}."
        ) from None
    return splits | {"all": [row for split in STANDARD for row in splits.get(split, [])]}


def load(spec: str, data_dir: Path | None) -> Table:
    """A bare name is the training split, so that no test post is trained on by default."""
    name, _, split = spec.lower().partition(":")
    splits = read_splits(name, data_dir)
    split = {"": "train", "val": "validation", "valid": "validation", "dev": "validation"}.get(split, split)
    if split not in splits:
        raise InputError(f"{name} has no split {split!r}. Write {name}:SPLIT with one of {listing(splits)}.")
    rows = splits[split]
    labels = ["misinformation" if row.is_misinfo else "reliable" for row in rows]
    return Table(["id", "text", "label"], [[row.id for row in rows], [row.text for row in rows], labels])
