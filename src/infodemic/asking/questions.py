"""Many questions, a few at a time."""

import logging
import multiprocessing
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing.pool import IMapIterator, ThreadPool
from threading import Event

from infodemic.asking.prompt import Answer
from infodemic.errors import ServerError

log = logging.getLogger(__name__)

MOST_FAILURES_IN_A_ROW = 5

Answers = Generator[tuple[str, Answer], None, None]
_Attempt = tuple[str, Answer | ServerError | None]
"""A post and what came of it, which is None if the run had stopped before its turn."""


class PostError(ServerError):
    """The server failed in a way that may be due to one post alone."""


def answers_to(posts: Sequence[str], ask: Callable[[str], Answer], parallel: int) -> Answers:
    """Yield each post with its answer as that comes, and pass over a post that the server fails on.

    If the fault is not one post's, ask no more, yield the answers that are still on their way, and then raise it.
    """
    stopped = Event()
    failures_in_a_row: list[ServerError] = []

    def attempt(post: str) -> _Attempt:
        if stopped.is_set():
            return post, None
        try:
            answer = ask(post)
        except ServerError as error:
            failures_in_a_row.append(error)
            if not isinstance(error, PostError) or len(failures_in_a_row) >= MOST_FAILURES_IN_A_ROW:
                stopped.set()
            return post, error
        failures_in_a_row.clear()
        return post, answer

    failures: list[ServerError] = []
    # Unlike an executor's, these threads do not make a Ctrl-C wait for a slow server.
    with ThreadPool(parallel) as pool:
        results = pool.imap_unordered(attempt, posts)
        for _ in posts:
            post, result = _next_of(results)
            if isinstance(result, Answer):
                yield post, result
            elif result:
                failures.append(result)
    if stopped.is_set():
        raise next((error for error in failures if not isinstance(error, PostError)), failures[-1])
    if failures:
        log.warning("The server failed on %d of the posts. %s", len(failures), failures[-1].for_command_line)


def _next_of(results: "IMapIterator[_Attempt]") -> _Attempt:
    """Wait in short turns. Once polars is imported, a Ctrl-C does not end a wait that has no time limit."""
    while True:
        with suppress(multiprocessing.TimeoutError):
            return results.next(timeout=0.2)
