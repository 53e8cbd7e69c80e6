"""Whatever reads posts and answers with hints: a server, a function from prompt to reply, or a function of texts."""

import logging
import multiprocessing
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from multiprocessing.pool import IMapIterator, ThreadPool
from threading import Event
from typing import Any, Protocol

from infodemic.asking.endpoint import Endpoint
from infodemic.asking.prompt import BATCH, MOST_CLAIM_CHARACTERS, Prompt, one_line, prompts_for, tokens_in
from infodemic.asking.replies import Answer, Answers, Status, no_answer, read_reply
from infodemic.errors import InputError, ServerError, counted, listing
from infodemic.records.arrays import hint_columns, hints_of
from infodemic.records.hints import Hint, Hints

log = logging.getLogger(__name__)

BATCH_SIZES = (BATCH, 5, 1)
"""A post with no answer is asked about again in a smaller batch, until what went wrong can only be its own."""
MOST_FAILURES_IN_A_ROW = 5
MOST_IN_VAIN = 10
"""A model that has answered nothing, and then nothing on this many posts alone, is asked no more. Set by eye."""

_NOT_FOR_THE_REPORT = {"for_editors": False}
"""A report gets passed around, and these notes hold a server's address or its words."""

Read = Callable[[Sequence[str], Hints], Iterator[Answers]]
"""Takes a round's posts and the hints so far, and yields answers as they come."""


class PostReader(Protocol):
    name: str

    def reading(self, count: int, tokens: int) -> AbstractContextManager[Read]:
        """Begin on `count` posts, which would cost a language model about that many tokens."""


class PromptError(ServerError):
    """The server failed in a way that may be due to one prompt alone."""


@dataclass(frozen=True)
class Reply:
    text: str
    refused: bool = False
    tokens: int | None = None
    """Of the prompt and the reply together, if the server says."""


class Conversation:
    """Sends prompts, and counts what they cost."""

    def __init__(self, send: Callable[[Prompt], Reply], parallel: int | None = None) -> None:
        """Without `parallel`, `send` runs on this thread, as a user's function may need to."""
        self._send, self._parallel = send, parallel
        self._stopped, self._failures_in_a_row = Event(), 0
        self._costs: list[int] = []
        self._is_estimate = False
        self._statuses: Counter[Status] = Counter()

    @property
    def used(self) -> str:
        about = "about " if self._is_estimate else ""
        return f"{about}{sum(self._costs):,} tokens in {counted(len(self._costs), 'request')}"

    def read(self, posts: Sequence[str], hints: Hints) -> Iterator[Answers]:
        """Pass over a post that the server fails on.

        If the fault is not one post's, ask no more, yield the answers that are still on their way, and then raise it.
        """
        waiting, failures = dict.fromkeys(posts), []
        for size in BATCH_SIZES:
            for prompt, reply in self._replies(prompts_for(list(waiting), hints, size)):
                if isinstance(reply, Reply):
                    if answers := _answers_in(reply, prompt):
                        yield answers
                    self._statuses.update(answer.status for answer in answers.values())
                    if not self._statuses["answered"] and self._statuses.total() >= MOST_IN_VAIN:
                        return
                    done = list(answers)
                elif reply and (len(prompt.posts) == 1 or not isinstance(reply, PromptError)):
                    failures.append(reply)
                    done = list(prompt.posts.values())
                else:
                    continue
                for post in done:
                    del waiting[post]
            if self._stopped.is_set():
                raise next((error for error in failures if not isinstance(error, PromptError)), failures[-1])
        if failures:
            note = "The server failed on %d of the posts. %s"
            log.warning(note, len(failures), failures[-1].for_command_line, extra=_NOT_FOR_THE_REPORT)

    def _replies(self, prompts: list[Prompt]) -> Iterator["_Attempt"]:
        if not self._parallel or not prompts:
            yield from map(self._attempt, prompts)
            return
        # Unlike an executor's, these threads do not make a Ctrl-C wait for a slow server.
        with ThreadPool(self._parallel) as pool:
            attempts = pool.imap_unordered(self._attempt, prompts)
            for _ in prompts:
                yield _next_of(attempts)

    def _attempt(self, prompt: Prompt) -> "_Attempt":
        if self._stopped.is_set():
            return prompt, None
        try:
            reply = self._send(prompt)
        except ServerError as error:
            if len(prompt.posts) == 1:
                self._failures_in_a_row += 1
            if not isinstance(error, PromptError) or self._failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
                self._stopped.set()
            return prompt, error
        self._failures_in_a_row = 0
        self._is_estimate |= not reply.tokens
        self._costs.append(reply.tokens or tokens_in(prompt.text + reply.text))
        return prompt, reply


_Attempt = tuple[Prompt, Reply | ServerError | None]
"""A prompt and what came of it, which is None if the run had stopped before its turn."""


def _next_of(attempts: "IMapIterator[_Attempt]") -> _Attempt:
    """Wait in short turns. Once polars is imported, a Ctrl-C does not end a wait that has no time limit."""
    while True:
        with suppress(multiprocessing.TimeoutError):
            return attempts.next(timeout=0.2)


def _answers_in(reply: Reply, prompt: Prompt) -> Answers:
    hints = {} if reply.refused else read_reply(reply.text, prompt)
    if not hints and len(prompt.posts) == 1:
        return dict.fromkeys(prompt.posts.values(), no_answer(reply.text, reply.refused))
    return {post: Answer("answered", hint) for post, hint in hints.items()}


@contextmanager
def _announced(conversation: Conversation, count: int, tokens: int, recipient: str) -> Iterator[Read]:
    # Warnings, so that Python shows them too.
    note = "Sending the text of %s to %s: about %s tokens."
    log.warning(note, counted(count, "post"), recipient, f"{tokens:,}", extra=_NOT_FOR_THE_REPORT)
    try:
        yield conversation.read
    finally:
        log.warning("Asking used %s.", conversation.used, extra=_NOT_FOR_THE_REPORT)


@dataclass
class ServerReader:
    name: str
    endpoint: Endpoint
    parallel: int

    @contextmanager
    def reading(self, count: int, tokens: int) -> Iterator[Read]:
        from infodemic.asking.client import Client

        where = "this machine" if self.endpoint.on_this_machine else "another machine"
        with closing(Client(self.endpoint, self.name)) as client:
            client.check_reachable()
            conversation = Conversation(client.send, self.parallel)
            with _announced(conversation, count, tokens, f"{self.name} at {self.endpoint.url}, on {where}") as read:
                try:
                    yield read
                except ServerError as error:
                    advice = "Any answers are saved, so run it again to go on."
                    raise ServerError(f"{error.for_command_line} {advice}") from None


class ChatHints:
    """Turns any function from a prompt to a language model's reply into one for `adapt(hints=...)`."""

    def __init__(self, chat: Callable[[str], str]) -> None:
        self._chat, self.name = chat, _name_of(chat)

    def __call__(self, texts: Sequence[str]) -> list[dict[str, Any] | None]:
        """Return each text's `hint`, `claim` and `stance`, or None. `adapt` also tells the model the known claims."""
        found = {
            text: {"hint": answer.hint.chance, "claim": answer.hint.claim, "stance": answer.hint.stance}
            for answers in Conversation(self._send).read(texts, {})
            for text, answer in answers.items()
            if answer.status == "answered"
        }
        return [found.get(text) for text in texts]

    def reading(self, count: int, tokens: int) -> AbstractContextManager[Read]:
        return _announced(Conversation(self._send), count, tokens, self.name)

    def _send(self, prompt: Prompt) -> Reply:
        reply = self._chat(prompt.text)
        if not isinstance(reply, str | None):
            raise InputError(f"{self.name}: expected it to return the reply's text, not a {type(reply).__name__}.")
        return Reply(reply or "")


class FunctionReader:
    """A function that takes texts, and returns for each a chance, a dict of `hint`, `claim` and `stance`, or None."""

    def __init__(self, function: Callable[[list[str]], Iterable[Any]]) -> None:
        self._function, self.name = function, _name_of(function)

    @contextmanager
    def reading(self, count: int, tokens: int) -> Iterator[Read]:
        log.info("Showing %s to %s.", counted(count, "post"), self.name)
        yield self._read

    def _read(self, posts: Sequence[str], hints: Hints) -> Iterator[Answers]:
        returned = self._function(list(posts))
        is_list = isinstance(returned, Iterable) and not isinstance(returned, str | Mapping)
        values = list(returned) if is_list else []
        if len(values) != len(posts):
            found = f"{len(values):,}" if is_list else f"a {type(returned).__name__}"
            raise InputError(
                f"{self.name}: expected a list of one answer for each of {len(posts):,} texts, not {found}."
            )
        answers = dict(zip(posts, map(_answer_of, values), strict=True))
        if odd := [answer.reason for answer in answers.values() if answer.status == "unreadable"]:
            problem = (
                f"{self.name}: expected a chance from 0 to 1, a dict with any of 'hint', 'claim' and 'stance', or "
                f"None, but {len(odd):,} of its answers are not: {listing(odd, 3)}."
            )
            if not any(answer.hint != Hint() for answer in answers.values()):
                raise InputError(problem)  # a fault of the function, for which no post should count as asked about
            log.warning("%s They are not used.", problem)
        yield answers


def _answer_of(value: Any) -> Answer:
    try:
        [hint] = hints_of(*hint_columns([value]), "hints")
    except InputError:
        return no_answer(repr(value))
    if hint is None:
        return Answer("answered")
    return Answer("answered", replace(hint, claim=hint.claim and one_line(hint.claim, MOST_CLAIM_CHARACTERS)))


def _name_of(function: object) -> str:
    return getattr(function, "__name__", type(function).__name__)
