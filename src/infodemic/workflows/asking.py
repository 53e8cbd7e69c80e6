"""`ask`."""

import logging
import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

from pydantic import Field

from infodemic.asking.choosing import choose_posts
from infodemic.asking.endpoint import KEY_VARIABLE, Endpoint
from infodemic.asking.questions import Answers, answers_to
from infodemic.detect.methods.fast.settings import FastSettings
from infodemic.errors import ServerError
from infodemic.extras import import_extra
from infodemic.progress import progress
from infodemic.records.posts import Posts
from infodemic.records.table import Table
from infodemic.settings import Settings
from infodemic.sources.options import ReadKeywords, ReadOptions
from infodemic.sources.reader import Input, Reader
from infodemic.text.cleaning import text_key
from infodemic.workflows.hints_file import HintsFile, held_hints_file
from infodemic.workflows.scoring import PathLike, check_output

log = logging.getLogger(__name__)

COUNT, PARALLEL = 300, 4


class _AskSettings(Settings):
    url: str
    model: str = Field(min_length=1)
    count: int = Field(COUNT, ge=1)
    parallel: int = Field(PARALLEL, ge=1, le=64)


@dataclass(frozen=True)
class Asked:
    """The rows of the hints file, earlier runs' included. Only those that were answered hold a hint."""

    answered: int
    refused: int
    unreadable: int


def ask(
    posts: Input,
    out: PathLike,
    *,
    url: str,
    model: str,
    count: int = COUNT,
    parallel: int = PARALLEL,
    api_key: str | None = None,
    encoder: PathLike | None = None,
    seed: int = 0,
    device: str = "auto",
    **read_options: Unpack[ReadKeywords],
) -> Asked:
    """Ask a language model about the `count` posts that teach most, and write its hints to `out`, for `adapt`.

    `url` is an OpenAI-compatible server's address. The key is `api_key`, or else INFODEMIC_API_KEY.
    Posts that are in `out` already count towards `count`, and are not asked about again.
    """
    settings = _AskSettings.parse({"url": url, "model": model, "count": count, "parallel": parallel}, "ask")
    choosing = FastSettings.parse({"encoder": encoder, "seed": seed, "device": device}, "ask")
    endpoint = Endpoint.of(settings.url, os.environ.get(KEY_VARIABLE, "") if api_key is None else api_key)
    import_extra("openai", "ask", "`ask`")
    reader, path = Reader(ReadOptions.parse(read_options, "ask")), Path(out).expanduser()
    read = reader.read(posts, "target")
    distinct = {text_key(text): text for text in sorted(set(read.texts)) if text}
    check_output(Table(["text"], [[max(read.texts, key=len)]]), path, reader.paths)

    with held_hints_file(path, settings.model) as hints:
        if asked := hints.asked() & distinct.keys():
            log.info("%s has %s of these posts already.", path, f"{len(asked):,}")
        if (wanted := min(settings.count, len(distinct)) - len(asked)) > 0:
            from infodemic.asking.client import Client

            with closing(Client(endpoint, settings.model)) as client:
                client.check_reachable()
                _announce(wanted, endpoint, settings.model)
                chosen = choose_posts(distinct, asked, wanted, choosing)
                _save(answers_to(chosen, client.ask, settings.parallel), wanted, read, hints)
    return _outcome(hints, path, settings.model)


def _announce(count: int, endpoint: Endpoint, model: str) -> None:
    posts = "1 post" if count == 1 else f"{count:,} posts"
    where = "this machine" if endpoint.on_this_machine else "another machine"
    # A warning, so that Python shows it too.
    log.warning("Sending the text of %s to %s at %s, on %s.", posts, model, endpoint.url, where)


def _save(answers: Answers, count: int, posts: Posts, hints: HintsFile) -> None:
    ids = dict(zip(posts.texts, posts.ids, strict=True)) if posts.ids else {}
    with progress("Asking", count) as advance, closing(answers):
        try:
            for text, answer in answers:
                hints.add(ids.get(text), text, answer)
                advance(1)
        except ServerError as error:
            raise ServerError(f"{error.for_command_line} Any answers are saved, so run it again to go on.") from None


def _outcome(hints: HintsFile, path: Path, model: str) -> Asked:
    statuses = hints.statuses()
    result = Asked(statuses["answered"], statuses["refused"], statuses["unreadable"])
    counts = f"{result.answered:,} answered, {result.refused:,} refused and {result.unreadable:,} unreadable"
    if not result.answered:
        advice = "Try a stronger --model, with another --out" if statuses else "The server failed on every post"
        raise ServerError(f"{model} gave no hints: {counts}. {advice}.")
    log.info("%s: %s. Give it to adapt with --hints.", path, counts)
    return result
