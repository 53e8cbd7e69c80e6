"""The page on which files are added, runs are started and results are downloaded."""

from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from fastapi import FastAPI

# Not from `mimetypes`, since Windows' registry may call a script plain text.
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_STATIC = {
    f"/{file.name}": file
    for file in files(__package__).joinpath("static").iterdir()
    if Path(file.name).suffix in _MEDIA_TYPES
}
ASSETS = list(_STATIC)
"""The paths that need no token."""


def add_intake(app: "FastAPI", folder: Path, device: str) -> None:
    """Add `add.html`, its assets and `/api/intake/*` to the desk's app."""
    # Each child process imports this package, and these would double the time that it takes to start.
    from fastapi import Response

    from infodemic.app.intake.routes import intake_api

    def add_asset(path: str, content: bytes) -> None:
        app.add_api_route(path, lambda: Response(content, media_type=_MEDIA_TYPES[Path(path).suffix]))

    for path, file in _STATIC.items():
        add_asset(path, file.read_bytes())
    app.include_router(intake_api(folder, device))
