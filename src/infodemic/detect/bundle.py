"""A detector's folder: finding it, checking it and writing its manifest."""

import json
import shutil
from pathlib import Path

from infodemic.detect.manifest import FORMAT_VERSION, Manifest
from infodemic.errors import ModelError
from infodemic.files import checksum, previous_folder
from infodemic.swapping import finish_swap

MANIFEST = "manifest.json"
_OURS = (MANIFEST, "encoder", "head.safetensors", "words.safetensors", "student.safetensors", "seen.safetensors")
_AGAIN = "Copy the folder again, or make the detector anew."


def locate(path: Path) -> Path:
    """Take a run folder or its `model/`."""
    finish_swap(path.parent if path.name == "model" else path)
    for folder in (path, path / "model"):
        for candidate in (folder, previous_folder(folder.resolve())):
            if (candidate / MANIFEST).is_file():
                return candidate
    found = f"it holds no {MANIFEST}" if path.is_dir() else "there is no such folder"
    raise ModelError(f"{path}: expected a run folder or its model/, but {found}. Give the --out of adapt or train.")


def holds_detector(folder: Path) -> bool:
    """Whether the folder is one of ours, and so may be replaced. Other programs write manifests too."""
    return (folder / MANIFEST).is_file() and b'"infodemic_version"' in (folder / MANIFEST).read_bytes()


def holds_export(folder: Path) -> bool:
    """Whether a folder that holds a detector holds one that can be made again from its original."""
    return b'"agreement"' in (folder / MANIFEST).read_bytes()


def file_checksums(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): checksum(path) for path in sorted(folder.rglob("*")) if path.is_file()}


def read_manifest(folder: Path) -> Manifest:
    """Return the manifest, once every file has matched its checksum."""
    check_files(folder, manifest := unchecked_manifest(folder))
    return manifest


def unchecked_manifest(folder: Path) -> Manifest:
    """For a caller that loads none of the files, or checks them itself."""
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        is_newer = stored["format_version"] > FORMAT_VERSION
        manifest = None if is_newer else Manifest.model_validate(stored)
    except (ValueError, KeyError, TypeError):
        raise ModelError(f"The detector in {folder} is damaged: {MANIFEST} cannot be read. {_AGAIN}") from None
    if manifest is None:
        raise ModelError(
            f"The detector in {folder} has format version {stored['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}. Upgrade infodemic."
        )
    return manifest


def check_files(folder: Path, manifest: Manifest) -> None:
    found = file_checksums(folder)
    for name, expected in manifest.files.items():
        if found.get(name) != expected:
            fault = "has changed" if name in found else "is missing"
            raise ModelError(f"The detector in {folder} is damaged: {name} {fault}. {_AGAIN}")


def keep_additions(old: Path, new: Path) -> None:
    """Carry over what a user put beside the detector that `new` is about to replace."""
    for entry in old.glob("*"):
        if entry.name not in _OURS:
            (shutil.copytree if entry.is_dir() else shutil.copy2)(entry, new / entry.name)
