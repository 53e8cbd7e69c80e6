"""Serving a page's own files."""

from collections.abc import Mapping
from importlib.resources import files
from importlib.resources.abc import Traversable
from pathlib import Path

from fastapi import FastAPI, Response

# Not from `mimetypes`, since Windows' registry may call a script plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def assets_of(*packages: str) -> dict[str, Traversable]:
    """Return the files in these packages' `static` folders, by their paths in a URL."""
    return {
        f"/{file.name}".removesuffix("index.html"): file
        for package in packages
        for file in files(package).joinpath("static").iterdir()
        if Path(file.name).suffix in _MEDIA_TYPES
    }


def add_assets(app: FastAPI, assets: Mapping[str, Traversable]) -> None:
    def add(path: str, content: bytes, media_type: str) -> None:
        app.add_api_route(path, lambda: Response(content, media_type=media_type))

    for path, file in assets.items():
        add(path, file.read_bytes(), _MEDIA_TYPES[Path(file.name).suffix])
