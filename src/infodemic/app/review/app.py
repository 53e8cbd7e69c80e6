"""The desk's HTTP interface. Searches are POSTs, so that no text is ever in a URL."""

from base64 import b64encode
from typing import Annotated

from fastapi import FastAPI
from pydantic import BaseModel, Field, StringConstraints

from infodemic.app.intake.routes import intake_api
from infodemic.app.review import cards, post_views
from infodemic.app.review.access import Access
from infodemic.app.review.desk import Desk
from infodemic.app.review.edits import Change
from infodemic.app.review.labelling import Labelling
from infodemic.app.review.questions import Mode
from infodemic.app.review.queue import Filters, queue
from infodemic.app.review.register_views import Listing, register_view
from infodemic.app.review.state import Number, View
from infodemic.app.web.assets import add_assets, assets_of
from infodemic.app.web.server import guarded_app
from infodemic.records.hints import Stance
from infodemic.records.judgements import Verdict
from infodemic.store.pictures import thumbnails

Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class Caller(BaseModel):
    tab: Name
    reviewer: Name


class Next(Caller):
    mode: Mode = "learn"


class AboutPost(Caller):
    post: Number
    count: Number = Field(20, ge=1)


class PostAnswer(AboutPost):
    request: Name
    verdict: Verdict
    draw: int | None = Field(None, ge=0)
    settling: int | None = None


class Undo(Caller):
    answer: str | None = None
    blind: bool = True


class Looking(Caller, Listing):
    caught_up: bool = False


class Page(BaseModel):
    """Which claim, group, fact-check or account, or which words."""

    number: Number = 0
    search: str = Field("", max_length=500)
    stance: Stance = "repeats"
    count: int = Field(post_views.LISTED_POSTS, ge=1, le=100_000)


class Editing(Caller, Change):
    request: Name


def review_app(desk: Desk, access: Access, device: str) -> FastAPI:
    assets = assets_of("infodemic.app.review", "infodemic.app.intake")
    app = guarded_app("infodemic review", access.token, [*assets, "/nonce"], openapi_url=None)
    add_assets(app, assets)

    @app.get("/nonce")
    def nonce() -> str | None:
        return access.nonce

    @app.get("/api/status")
    def status() -> View:
        return desk.status() | {"key": access.key}

    _add_register(app, desk)
    _add_labelling(app, Labelling(desk, device))
    app.include_router(intake_api(desk.folder, device))
    return app


def _add_register(app: FastAPI, desk: Desk) -> None:
    @app.post("/api/edit")
    def edit(given: Editing) -> View:
        return desk.edit(given, given.request, given.reviewer)

    @app.post("/api/claims")
    def claims(asked: Looking) -> View:
        with desk.register() as (state, board):
            return register_view(state, board, asked, desk.visits.since(asked.reviewer, board, asked.caught_up))

    @app.post("/api/claim")
    def claim(page: Page) -> View:
        with desk.register() as (state, board):
            return post_views.claim_view(state, board, page.number, page.stance, page.count)

    @app.post("/api/search")
    def search(page: Page) -> View:
        with desk.state() as state:
            return post_views.search_view(state, page.search, page.count)

    @app.post("/api/pictures")
    def pictures(asked: AboutPost) -> list[str]:
        with desk.store.posts() as store:
            return [b64encode(jpeg).decode() for jpeg in thumbnails(store, asked.post)]

    @app.post("/api/fact-checks")
    def checks(page: Page) -> View:
        with desk.register() as (_, board):
            return post_views.checks_view(board, page.search, page.count)

    @app.post("/api/fact-check")
    def check(page: Page) -> View:
        with desk.register() as (state, board):
            return post_views.check_view(state, board, page.search, page.count)

    @app.post("/api/accounts")
    def accounts(page: Page) -> View:
        with desk.register() as (state, board):
            return post_views.accounts_view(state, board, page.search, page.count)

    @app.post("/api/account")
    def account(page: Page) -> View:
        with desk.register() as (state, board):
            return post_views.account_view(state, board, page.search, page.count)

    @app.post("/api/group")
    def group(page: Page) -> View:
        with desk.register() as (state, board):
            return post_views.group_view(state, board, page.number, page.count)


def _add_labelling(app: FastAPI, labelling: Labelling) -> None:
    @app.get("/api/progress")
    def progress() -> View | None:
        return labelling.progress()

    @app.post("/api/next")
    def next_post(asked: Next) -> View | None:
        return labelling.next(asked.tab, asked.reviewer, asked.mode)

    @app.post("/api/open")
    def open_post(asked: AboutPost) -> View:
        return labelling.open(asked.tab, asked.reviewer, asked.post)

    @app.post("/api/answer")
    def answer(given: PostAnswer) -> View:
        return labelling.answer(given.request, given.reviewer, given.verdict, given.post, given.draw, given.settling)

    @app.post("/api/undo")
    def undo(asked: Undo) -> View | None:
        return labelling.undo(asked.tab, asked.reviewer, asked.answer, asked.blind)

    @app.post("/api/reasons")
    def reasons(asked: AboutPost) -> View:
        with labelling.state() as state:
            return cards.reasons(state, state.post(asked.post))

    @app.post("/api/variants")
    def variants(asked: AboutPost) -> View:
        with labelling.state() as state:
            return cards.variants(state, state.post(asked.post), asked.count)

    @app.post("/api/queue")
    def posts(filters: Filters) -> View:
        with labelling.state() as state:
            return queue(state, filters)
