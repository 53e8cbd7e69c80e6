"""Finding an encoder's files: in a folder, in the Hugging Face cache, or on the hub."""

import json
import logging
import zipfile
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path
from typing import TypeVar

import safetensors

from infodemic.encoders.published import REVISIONS
from infodemic.errors import ModelError

log = logging.getLogger(__name__)

Opened = TypeVar("Opened")

_WEIGHTS = ("model.safetensors", "model-*.safetensors", "pytorch_model*.bin")  # the first kind that is there
_VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
_OTHERS = ("config.json", "*.index.json", "tokenizer_config.json", "*_tokens*.json", "merges.txt", "bpe.codes")
_ANOTHER = "Or give --encoder a folder that holds a Hugging Face text encoder."
_LOCAL = "local:"


def open_encoder(name: str | Path, open_folder: Callable[[Path], Opened]) -> Opened:
    """Open a folder or a Hugging Face model. It connects only if there is no whole local copy.

    `open_folder` is only ever given a folder. Given a name, Transformers would ask the hub to convert old weights.
    """
    if (folder := Path(name).expanduser()).is_dir():
        return _opened(name, folder, open_folder)
    from huggingface_hub import errors

    unserved = (errors.HTTPError, errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled)
    try:
        if pinned := REVISIONS.get(str(name)):
            with suppress(*unserved):  # a mirror, or the local cache, may have only the main branch
                return _from_hub(str(name), pinned, open_folder)
        return _from_hub(str(name), "main", open_folder)
    except errors.GatedRepoError:
        cause = "it is gated. Accept its terms on its Hugging Face page, then run `hf auth login`"
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        cause = "there is no such folder, and no public model of that name. Check the name, or run `hf auth login`"
    except unserved as error:
        cause = f"it could not be downloaded ({_first_line(error)}). Check its name and the network"
    raise ModelError(f"Could not load the encoder {str(name)!r}: {cause}. {_ANOTHER}")


def revision_of(folder: Path) -> str | None:
    """The hub's commit, if the folder is one of its cache's."""
    return folder.name if folder.parent.name == "snapshots" else None


def public_name(name: str) -> str:
    """The encoder's name for a manifest, which must not give away local paths."""
    folder = Path(name).expanduser()
    return f"{_LOCAL}{folder.resolve().name}" if folder.is_dir() else name


def is_local(public: str) -> bool:
    """Whether a manifest's name stands for a folder, which cannot be found from it."""
    return public.startswith(_LOCAL)


def _opened(name: str | Path, folder: Path, open_folder: Callable[[Path], Opened]) -> Opened:
    try:
        return open_folder(folder)
    except (ValueError, KeyError, OSError, ImportError, safetensors.SafetensorError) as error:
        raise ModelError(
            f"Could not load the encoder {str(name)!r} ({_first_line(error)}). "
            "Give --encoder the name or folder of a Hugging Face text encoder."
        ) from None


def _from_hub(name: str, revision: str, open_folder: Callable[[Path], Opened]) -> Opened:
    from huggingface_hub import hf_hub_download, list_repo_files, try_to_load_from_cache

    damaged: list[str] = []
    if isinstance(config := try_to_load_from_cache(name, "config.json", revision=revision), str):
        folder = Path(config).parent
        try:
            return _opened(name, folder, open_folder)
        except ModelError:
            present = [path.name for path in folder.iterdir()]
            damaged = [file for file in present if _is_damaged(folder / file)]
            if not damaged and _matching(present, *_WEIGHTS) and _matching(present, *_VOCABULARIES):
                raise
        log.warning("The local copy of %s is incomplete or damaged.", name)
    log.info("Downloading the encoder %s", name)
    offered = [file for file in list_repo_files(name, revision=revision) if "/" not in file]
    weights = next(filter(None, (_matching(offered, kind) for kind in _WEIGHTS)), None)
    if not weights or "config.json" not in offered:
        raise ModelError(f"The model {name!r} has no config.json with PyTorch weights. Choose another --encoder.")
    # The weights come last, so that a copy which has them is complete.
    for file in [*_matching(offered, *_VOCABULARIES, *_OTHERS), *weights]:
        path = hf_hub_download(name, file, revision=revision, force_download=file in damaged)
    return _opened(name, Path(path).parent, open_folder)


def _matching(files: list[str], *patterns: str) -> list[str]:
    return [file for file in files if any(fnmatch(file, pattern) for pattern in patterns)]


def _is_damaged(path: Path) -> bool:
    try:
        if path.suffix == ".json":
            json.loads(path.read_bytes())
        elif path.suffix == ".safetensors":
            safetensors.safe_open(path, "numpy")
        elif path.suffix == ".bin":
            with path.open("rb") as stream:  # older weights are a bare pickle, which cannot be checked
                return stream.read(1) != b"\x80" and not zipfile.is_zipfile(path)
    except (ValueError, OSError, safetensors.SafetensorError):
        return True
    return False


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200]
