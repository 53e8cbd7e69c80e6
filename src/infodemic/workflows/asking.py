"""Getting hints from a language model: `ask`, and the same rounds within `adapt`."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from pydantic import Field

from infodemic.asking.choosing import Chooser
from infodemic.asking.endpoint import KEY_VARIABLE, Endpoint
from infodemic.asking.readers import ChatHints, FunctionReader, PostReader, ServerReader
from infodemic.asking.replies import Answer
from infodemic.asking.rounds import answers_in_rounds
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.errors import InputError, ServerError, counted, listing
from infodemic.extras import require_extra
from infodemic.records.claims import Claim
from infodemic.records.hints import Hint, Hints
from infodemic.records.labelled import Labelled
from infodemic.records.table import Table
from infodemic.settings import Settings
from infodemic.sources.options import ReadKeywords, ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.workflows.hints_file import HintsFile, held
from infodemic.workflows.prompts_folder import PromptsFolder
from infodemic.workflows.scoring import PathLike, check_output

log = logging.getLogger(__name__)

COUNT, PARALLEL = 300, 4
"""Both were set by eye. `benchmarks/hints` measures what other counts teach."""
_UNNAMED_MODEL = "chatbot"


class _AskSettings(Settings):
    url: str = ""
    model: str = ""
    count: int = Field(COUNT, ge=1)
    parallel: int = Field(PARALLEL, ge=1, le=64)


@dataclass(frozen=True)
class Asked:
    """The rows of the hints file, earlier runs' included. Only those that were answered hold a hint."""

    answered: int
    refused: int
    unreadable: int
    waiting: tuple[Path, ...] = ()
    """The files of `prompts` that have had no reply."""


def reader_for(
    hints: object, url: str | None, model: str | None, api_key: str | None = None, parallel: int | None = None
) -> PostReader | None:
    """Return what reads posts for `adapt`: the function given as `hints`, or the server at `url`. Nothing is sent."""
    settings = _AskSettings.parse({"url": url, "model": model, "parallel": parallel}, "ask")
    if callable(hints):
        if url is not None:
            raise InputError("Expected a function as --hints or a server as --url, but both are given. Keep one.")
        return hints if isinstance(hints, ChatHints) else FunctionReader(hints)
    if url is None:
        if model is not None:
            raise InputError("--model names a language model on the server at --url, and no --url is given.")
        return None
    endpoint = Endpoint.of(settings.url, os.environ.get(KEY_VARIABLE, "") if api_key is None else api_key)
    if not settings.model:
        raise InputError("--url needs --model, the name of a language model on that server.")
    require_extra("openai", "ask", "Asking a server")
    return ServerReader(settings.model, endpoint, settings.parallel)


def read_in_rounds(
    texts: Sequence[str],
    reader: PostReader,
    count: int,
    settings: FastSettings,
    hints: Hints,
    known: Sequence[Claim],
    labelled: Labelled,
    save: Callable[[Hints], None],
) -> Hints:
    """Show the reader at most `count` different posts that have no hint or label, and return the new hints.

    `save` gets them as they come, on this thread, with an empty hint for a post that was asked about in vain.
    """
    new: dict[str, Hint] = {}
    with closing(answers_in_rounds(Chooser(texts, labelled, settings), reader, count, hints, known)) as rounds:
        for answers in rounds:
            save(given := {text: answer.hint for text, answer in answers.items()})
            new |= given
    if in_vain := sum(hint == Hint() for hint in new.values()):
        log.warning("%s gave no hint for %s of %s.", reader.name, f"{in_vain:,}", counted(len(new), "post"))
    return new


def ask(
    posts: Input,
    out: PathLike | None = None,
    *,
    url: str | None = None,
    model: str | None = None,
    prompts: PathLike | None = None,
    answers: PathLike | Sequence[PathLike] = (),
    count: int = COUNT,
    parallel: int = PARALLEL,
    api_key: str | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    **read_options: Unpack[ReadKeywords],
) -> Asked:
    """Ask a language model about the `count` posts that teach most, and write its hints to `out`, for `adapt`.

    `url` is an OpenAI-compatible server's address. The key is `api_key`, or else INFODEMIC_API_KEY. With no server,
    `prompts` is a folder for prompts to paste into a chatbot, and a later call gives the files of its `answers`.
    Posts that were asked about already count towards `count`, and are not asked about again.
    """
    settings = _AskSettings.parse({"model": model, "count": count}, "ask")
    choosing = FastSettings.parse({"encoder": encoder, "seed": seed, "device": device}, "ask")
    replies = [Path(one).expanduser() for one in ([answers] if isinstance(answers, str | os.PathLike) else answers)]
    _check_one_way(url, prompts, replies, out)
    server = None if url is None else reader_for(None, url, model, api_key, parallel)
    reader = Reader(ReadOptions.parse(read_options, "ask"))
    read = reader.read(posts, "target")
    chooser = Chooser(read.texts, Labelled.of(), choosing)
    ids = dict(zip(read.texts, read.ids, strict=True)) if any(read.ids) else {}

    with ExitStack() as locks:
        file = None
        if out is not None:
            path = Path(out).expanduser()
            check_output(
                Table(["text"], [[max(read.texts, key=len)]]), path, [*reader.paths, *filter(Path.exists, replies)]
            )
            locks.enter_context(held(path, "--out"))
            file = HintsFile(path, settings.model or _UNNAMED_MODEL)
        if server and file:
            return _ask_server(server, chooser, settings.count, file, ids)
        place = Path(prompts or "").expanduser()
        locks.enter_context(held(place, "--prompts"))
        return _ask_chatbot(PromptsFolder(place), replies, chooser, settings.count, file, ids)


def _check_one_way(url: str | None, prompts: PathLike | None, replies: list[Path], out: PathLike | None) -> None:
    if replies and prompts is None:
        raise InputError("--answers needs --prompts, the folder of the prompts that they answer.")
    if (url is None) == (prompts is None):
        raise InputError("Expected either --url and --model for a server, or --prompts for a chatbot. Give one.")
    if out is None and (url is not None or replies):
        raise InputError("Expected --out, the hints file to write.")


def _ask_server(server: PostReader, chooser: Chooser, count: int, file: HintsFile, ids: dict[str, str]) -> Asked:
    if asked := chooser.count_read(file.earlier):
        log.info("%s has %s of these posts already.", file.path, f"{asked:,}")
    with closing(answers_in_rounds(chooser, server, count - asked, file.earlier)) as rounds:
        for answers in rounds:
            file.add(answers, ids)
    if not (statuses := file.statuses())["answered"]:
        advice = "Try a stronger --model, with another --out" if statuses else "The server failed on every post"
        raise ServerError(f"{server.name} gave no hints: {_counts(file)}. {advice}.")
    return _outcome(file)


def _ask_chatbot(
    folder: PromptsFolder,
    replies: list[Path],
    chooser: Chooser,
    count: int,
    file: HintsFile | None,
    ids: dict[str, str],
) -> Asked:
    if replies:
        folder.take_replies(replies)
    else:
        hints = folder.asked() | (file.earlier if file else {})
        wanted = max(0, count - (asked := chooser.count_read(hints)))
        if chosen := chooser.choose(hints, wanted, wanted):
            folder.add(chosen, hints)
        else:
            log.info("No new prompts: %s of these posts have one. A higher --count adds any others.", f"{asked:,}")
    if waiting := tuple(folder.waiting()):
        names = listing((path.name for path in waiting), 3)
        log.info("Paste into a chatbot, one at a time: %s. Save its replies, and give them with --answers.", names)
    if not (file and folder.hints):
        return Asked(len(folder.hints), 0, 0, waiting)
    file.add({text: Answer("answered", hint) for text, hint in folder.hints.items()}, ids)
    return _outcome(file, waiting)


def _counts(file: HintsFile) -> str:
    statuses = file.statuses()
    return (
        f"{statuses['answered']:,} answered, {statuses['refused']:,} refused and {statuses['unreadable']:,} unreadable"
    )


def _outcome(file: HintsFile, waiting: tuple[Path, ...] = ()) -> Asked:
    log.info("%s: %s. Give it to adapt with --hints.", file.path, _counts(file))
    statuses = file.statuses()
    return Asked(statuses["answered"], statuses["refused"], statuses["unreadable"], waiting)
