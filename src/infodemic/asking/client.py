"""One prompt to an OpenAI-compatible server. Only this file needs the `ask` extra."""

import logging
from contextlib import suppress
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from infodemic.asking.endpoint import KEY_VARIABLE, Endpoint
from infodemic.asking.prompt import INSTRUCTIONS, Prompt
from infodemic.asking.readers import PromptError, Reply
from infodemic.errors import ServerError

log = logging.getLogger(__name__)

RETRIES = 10
"""The client's waits then add up to about a minute, which is how long most rate limits last."""

MOST_REPLY_TOKENS, TOKENS_FOR_EACH_POST = 2000, 30
"""Room for a model that reasons before it answers. A batch of short posts still fits a context of 4,096 tokens."""

_FILTER_CODES = ("content_filter", "content_policy_violation", "invalid_prompt")
_STATUSES_OF_ONE_PROMPT = (400, 403, 413, 422, 500)
_ADVICE = {
    401: f"Set {KEY_VARIABLE} to this server's key. OPENAI_API_KEY is never read",
    404: "Check --model, and --url, which usually ends in /v1",
    429: "Check your quota, or give a lower --parallel",
}
_MOST_QUOTED = 300
"""Characters of a server's error that a message repeats. Set by eye."""


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        """Some servers send a reasoning model's reply in parts, with its drafts in a part of another type."""
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _Usage(BaseModel):
    total_tokens: int | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class Client:
    """Sends to the endpoint and nowhere else, with no header from the OPENAI_* variables. Threads may share it."""

    def __init__(self, endpoint: Endpoint, model: str) -> None:
        self._endpoint, self._model = endpoint, model
        self._unsupported: set[str] = set()
        # A proxy that the environment names is for other machines, and must not see posts that stay on this one.
        http = openai.DefaultHttpx2Client(follow_redirects=False, trust_env=not endpoint.on_this_machine)
        self._openai = openai.OpenAI(
            base_url=endpoint.url, api_key="unused", max_retries=RETRIES, on_retry=_note_wait, http_client=http
        )
        # The defaults hold OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS, which are for another server.
        own = {
            "accept": "application/json",
            "content-type": "application/json",
            "user-agent": "infodemic",
            "authorization": f"Bearer {endpoint.key}" if endpoint.key else openai.omit,
        }
        self._headers: dict[str, Any] = {name.lower(): openai.omit for name in self._openai.default_headers} | own

    def close(self) -> None:
        self._openai.close()

    def check_reachable(self) -> None:
        """Fail at once on a wrong address. Any reply will do, since not every server or key may list models."""
        try:
            with suppress(openai.APIStatusError):
                self._openai.get("/models", cast_to=str, options={"headers": self._headers, "max_retries": 0})
        except openai.APIConnectionError as error:
            raise self._unreachable(error) from None

    def send(self, prompt: Prompt) -> Reply:
        messages = [{"role": "system", "content": INSTRUCTIONS}, {"role": "user", "content": prompt.question}]
        # Some servers refuse one of these by name, and are then asked without it.
        optional = {"temperature": 0, "max_tokens": MOST_REPLY_TOKENS + TOKENS_FOR_EACH_POST * len(prompt.posts)}
        optional = {name: value for name, value in optional.items() if name not in self._unsupported}
        body = {"model": self._model, "messages": messages, **optional}
        try:
            reply = self._openai.post("/chat/completions", cast_to=str, body=body, options={"headers": self._headers})
        except openai.APIConnectionError as error:
            raise self._unreachable(error) from None
        except openai.APIStatusError as error:
            if error.code in _FILTER_CODES:
                return Reply(self._quoted(error.message), refused=True)
            if error.status_code in (400, 422) and (named := {name for name in optional if name in str(error.body)}):
                self._unsupported.update(named)
                return self.send(prompt)
            raise self._failure(error) from None
        return self._read(reply)

    def _read(self, reply: str) -> Reply:
        try:
            completion = _Completion.model_validate_json(reply)
        except ValidationError:
            raise PromptError(
                f"{self._endpoint.url}: expected a chat completion, but it sent {self._quoted(reply)!r}. "
                "Check --url, which usually ends in /v1."
            ) from None
        choice, tokens = completion.choices[0], completion.usage.total_tokens if completion.usage else None
        if choice.message.refusal or choice.finish_reason == "content_filter":
            said = choice.message.refusal or "The server's content filter stopped the reply."
            return Reply(self._quoted(said), refused=True, tokens=tokens)
        text = self._endpoint.without_key(choice.message.text)
        if choice.finish_reason == "length":
            text = text.rpartition("\n")[0] + "\nThe reply was cut off at its length limit."
        return Reply(text, tokens=tokens)

    def _unreachable(self, error: openai.APIConnectionError) -> ServerError:
        cause = self._quoted(str(error.__cause__ or error))
        return ServerError(f"{self._endpoint.url} does not answer ({cause}). Check --url, and that the server runs.")

    def _failure(self, error: openai.APIStatusError) -> ServerError:
        url, status = self._endpoint.url, error.status_code
        if error.response.is_redirect:
            target = self._quoted(error.response.headers.get("location", ""))
            return ServerError(f"{url} redirects to {target!r}. Posts go only to --url, so give the final address.")
        kind = PromptError if status in _STATUSES_OF_ONE_PROMPT else ServerError
        advice = _ADVICE.get(status, "Check --model and the server's log")
        return kind(f"{url} answered with status {status}: {self._quoted(error.response.text)!r}. {advice}.")

    def _quoted(self, text: str) -> str:
        """A server's words, on one short line."""
        line = " ".join(self._endpoint.without_key(text).split())
        return line if len(line) <= _MOST_QUOTED else line[:_MOST_QUOTED] + "…"


def _note_wait(retry: openai.RetryEvent) -> None:
    cause = f"status {retry.status_code}" if retry.status_code else "no reply"
    log.info("The server gave %s. Trying again in %.1f seconds.", cause, retry.planned_delay)
