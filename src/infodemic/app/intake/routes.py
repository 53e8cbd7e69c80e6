"""The HTTP interface of the page that adds files."""

from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, Response

# Not from `mimetypes`, since Windows' registry may call a script plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STATIC = {f"/{file.name}": file for file in files(__package__).joinpath("static").iterdir()}
ASSETS = list(_STATIC)
"""The paths that need no token."""


def add_intake(app: FastAPI, folder: Path, device: str) -> None:
    """Add `add.html`, its assets and `/api/intake/*` to the desk's app."""

    def add_asset(path: str, content: bytes) -> None:
        app.add_api_route(path, lambda: Response(content, media_type=_MEDIA_TYPES[Path(path).suffix]))

    for path, file in _STATIC.items():
        add_asset(path, file.read_bytes())
