"""The HTTP interface of the page that adds files. A request names a file only by the id that the server gave it."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from infodemic.app.intake.downloads import DOWNLOADS, prepared
from infodemic.app.intake.intake import Intake, View
from infodemic.app.intake.messages import for_page
from infodemic.app.intake.uploads import Choices
from infodemic.errors import InfodemicError

_MOST_PROMPTED = 1000
"""Posts in one round. More would be hours of pasting."""


class Caller(BaseModel):
    reviewer: str = Field("", max_length=80)


class NewFile(Caller):
    name: str = Field(max_length=1000)
    size: int = Field(ge=0)


class AboutFile(BaseModel):
    id: str


class Correction(AboutFile):
    choices: Choices


class NewRun(Caller):
    withdraw: list[str] = []
    with_last: bool = False


class NewRound(Caller):
    count: int = Field(ge=1, le=_MOST_PROMPTED)


class Reply(BaseModel):
    text: str


def intake_api(folder: Path, device: str) -> APIRouter:
    intake = Intake(folder, device)

    def in_plain_words() -> Iterator[None]:
        try:
            yield
        except InfodemicError as error:
            raise HTTPException(409, for_page(error.for_command_line, [], folder.resolve()).text) from None

    api = APIRouter(prefix="/api/intake", dependencies=[Depends(in_plain_words)])

    @api.get("/view")
    def view() -> View:
        return intake.view()

    @api.post("/begin")
    def begin(new: NewFile) -> View:
        return {"id": intake.begin(new.name, new.size, new.reviewer).id}

    @api.post("/piece/{upload_id}")
    async def piece(upload_id: str, offset: Annotated[int, Query(ge=0)], request: Request) -> None:
        """A file comes in pieces, each within the limit that the server sets on any request."""
        await run_in_threadpool(intake.append, upload_id, offset, await request.body())

    @api.post("/choose")
    def choose(correction: Correction) -> None:
        intake.choose(correction.id, correction.choices)

    @api.post("/remove")
    def remove(file: AboutFile) -> None:
        intake.remove(file.id)

    @api.post("/run")
    def run(asked: NewRun) -> None:
        intake.run(asked.reviewer or "Someone", asked.withdraw, asked.with_last)

    @api.post("/cancel")
    def cancel() -> None:
        intake.cancel()

    @api.post("/round")
    def write_prompts(asked: NewRound) -> None:
        intake.write_prompts(asked.reviewer or "Someone", asked.count)

    @api.get("/prompts")
    def prompts() -> dict[str, str]:
        return intake.prompts()

    @api.post("/reply")
    def reply(pasted: Reply) -> int:
        return intake.take_reply(pasted.text)

    @api.get("/download/{name}")
    def download(name: str) -> FileResponse:
        if name not in DOWNLOADS:
            raise HTTPException(404, "There is no such download.")
        path = prepared(folder.resolve(), name)
        clearing = BackgroundTask(shutil.rmtree, path.parent, ignore_errors=True)
        return FileResponse(path, filename=name, media_type="application/octet-stream", background=clearing)

    return api
