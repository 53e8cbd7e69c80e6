"""Many questions, a few at a time."""

import logging
from collections.abc import Callable, Generator, Sequence
from multiprocessing.pool import ThreadPool
from threading import Event

from infodemic.asking.prompt import Answer
from infodemic.errors import ServerError

log = logging.getLogger(__name__)

MOST_FAILURES_IN_A_ROW = 5


class PostError(ServerError):
    """The server failed in a way that may be due to one post alone."""


def answers_to(
    posts: Sequence[str], ask: Callable[[str], Answer], parallel: int
) -> Generator[tuple[str, Answer], None, None]:
    """Yield each post with its answer as that comes, and pass over a post that the server fails on.

    If the fault is not one post's, ask no more, yield the answers that are still on their way, and then raise it.
    """
    stopped = Event()
    failures_in_a_row: list[ServerError] = []

    def attempt(post: str) -> tuple[str, Answer | ServerError | None]:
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
        for post, result in pool.imap_unordered(attempt, posts):
            if isinstance(result, Answer):
                yield post, result
            elif result:
                failures.append(result)
    if stopped.is_set():
        raise next((error for error in failures if not isinstance(error, PostError)), failures[-1])
    if failures:
        log.warning("The server failed on %d of the posts. %s", len(failures), failures[-1].for_command_line)
