"""The review page's HTTP interface. Searches are POSTs, so that no text is ever in a URL."""

import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Annotated

from fastapi import FastAPI, Response
from pydantic import BaseModel, Field, StringConstraints

from infodemic.desk.review.desk import Desk, View
from infodemic.desk.review.questions import Mode, Question
from infodemic.desk.store import Verdict
from infodemic.errors import InputError
from infodemic.io.writing import write_table
from infodemic.web.server import guarded_app

_ASSETS = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/icon.svg": ("icon.svg", "image/svg+xml"),
}
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class Caller(BaseModel):
    tab: Name
    reviewer: Name
    target: str


class Next(Caller):
    mode: Mode = "learn"


class Post(Caller):
    row: int


class Given(Post):
    request: Name
    verdict: Verdict
    draw: int | None = None


class Undo(Caller):
    answer: int | None = None


class Search(Caller):
    search: str = Field("", max_length=500)
    count: int = Field(30, ge=1)
    hidden_row: int | None = None


def review_app(desk: Desk, token: str | None, reviewer: str) -> FastAPI:
    app = guarded_app("infodemic review", token, _ASSETS, openapi_url=None)

    def for_posts_of(caller: Caller) -> Desk:
        """A tab left open from yesterday's posts must not label today's by their row numbers."""
        if caller.target != desk.target:
            raise InputError("The posts under review have changed. Reload the page.")
        return desk

    def add_asset(path: str, name: str, media_type: str) -> None:
        content = files(__package__).joinpath("static", name).read_bytes()
        app.add_api_route(path, lambda: Response(content, media_type=media_type))

    for path, (name, media_type) in _ASSETS.items():
        add_asset(path, name, media_type)

    @app.get("/api/status")
    def status() -> View:
        return desk.status() | {"reviewer": reviewer}

    @app.post("/api/next")
    def next_post(asked: Next) -> View | None:
        return for_posts_of(asked).next(asked.tab, asked.reviewer, asked.mode)

    @app.post("/api/open")
    def open_post(asked: Post) -> View:
        return for_posts_of(asked).open(asked.tab, Question(asked.row, "picked"))

    @app.post("/api/words")
    def words(asked: Post) -> list[View]:
        return for_posts_of(asked).words(asked.row)

    @app.post("/api/answer")
    def answer(given: Given) -> int:
        question = Question(given.row, "picked", given.draw)
        return for_posts_of(given).answer(given.request, given.reviewer, given.verdict, question)

    @app.post("/api/undo")
    def undo(asked: Undo) -> View | None:
        return for_posts_of(asked).undo(asked.tab, asked.reviewer, asked.answer)

    @app.post("/api/queue")
    def queue(asked: Search) -> View:
        return for_posts_of(asked).queue(asked.search, asked.count, asked.hidden_row)

    @app.get("/api/labels.csv")
    def export() -> Response:
        with tempfile.TemporaryDirectory() as folder:
            write_table(desk.export(), path := Path(folder, "labels.csv"))
            return Response(path.read_bytes(), media_type="text/csv")

    return app
