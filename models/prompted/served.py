"""A model behind an OpenAI-compatible server. The official client retries after Retry-After."""

import logging
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import openai

from finreason.models.prompted.chat import ChatRequest, Keep, Message, Reply, as_json
from finreason.models.prompted.completions import NoReplyError, read_completion, read_rejection
from finreason.models.prompted.settings import server_connection

logger = logging.getLogger(__name__)

RETRIES = 4
FAILURES_IN_A_ROW = 20  # then the server is taken to be down

_LONGEST_ERROR, _SHORTEST_SECRET = 300, 8
_FOR_EVERY_REQUEST = (401, 404)  # a 403 may be for one prompt
_GREETING = ChatRequest((Message("user", "Hello"),))
_GREETING_TOKENS = 16
_CACHE_VERSION = 2  # raise it when a response comes to be read differently


class ServedModel:
    def __init__(self, name: str, concurrency: int) -> None:
        self._name, self._concurrency = name, concurrency
        self._url, self._key = server_connection()
        # A server of one's own often needs no key, but the client insists on one.
        self._client = openai.OpenAI(
            base_url=self._url, api_key=self._key or "none", max_retries=RETRIES
        )
        self._unsupported: set[str] = set()
        self._given_up: Reply | None = None
        self._failures = 0

    @property
    def identity(self) -> object:
        return self._name, self._url.rstrip("/"), _CACHE_VERSION

    def served_by(self) -> str | None:
        """A server names its model only in a reply, so this costs a few tokens."""
        self._given_up = None
        return self._reply(_GREETING, _GREETING_TOKENS, 0.0).served_by

    def ask(
        self,
        requests: Sequence[ChatRequest],
        max_tokens: int | None,
        temperature: float,
        keep: Keep,
    ) -> None:
        self._given_up, self._failures = None, 0
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            sent = {pool.submit(self._reply, own, max_tokens, temperature): own for own in requests}
            for future in as_completed(sent):
                keep(sent[future], future.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _reply(self, request: ChatRequest, max_tokens: int | None, temperature: float) -> Reply:
        if self._given_up:
            return self._given_up
        started = time.monotonic()
        try:
            reply = self._read(request, max_tokens, temperature)
            seconds = time.monotonic() - started
            reply = replace(reply, text=self._scrubbed(reply.text), seconds=seconds)
        except NoReplyError as error:
            reply = self._failed(error.why, error.fix)
            if getattr(error.__context__, "status_code", None) in _FOR_EVERY_REQUEST:
                self._given_up = reply
        except openai.APIConnectionError as error:
            reply = self._failed(f"{error.__cause__ or error}", "Check OPENAI_BASE_URL.")
        except (
            openai.APIError,
            ValueError,
            TypeError,
            AttributeError,
            LookupError,
            RecursionError,
        ):
            reply = self._failed("its answer is not a chat completion", "Check OPENAI_BASE_URL.")
        self._failures = self._failures + 1 if reply.status == "failed" else 0
        if self._failures >= FAILURES_IN_A_ROW:
            self._given_up = reply
        return reply

    def _read(self, request: ChatRequest, max_tokens: int | None, temperature: float) -> Reply:
        try:
            body = self._complete(request, max_tokens, temperature)
        except openai.APIStatusError as error:
            return read_rejection(error.status_code, error.body)
        return read_completion(body, request.messages)

    def _complete(self, request: ChatRequest, max_tokens: int | None, temperature: float) -> Any:
        """Reasoning models refuse two settings that other servers know by no other name."""
        options: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature}
        if "max_tokens" in self._unsupported:
            options["max_completion_tokens"] = options.pop("max_tokens")
        if "temperature" in self._unsupported:
            del options["temperature"]
        options = {name: value for name, value in options.items() if value is not None}
        messages: Any = as_json(request.messages)
        try:
            return self._client.chat.completions.with_raw_response.create(
                model=self._name, messages=messages, **options
            ).http_response.json()
        except openai.BadRequestError as error:
            is_unsupported = str(error.code).startswith("unsupported")
            if not is_unsupported or error.param not in {"max_tokens", "temperature"} & {*options}:
                raise
            if error.param == "temperature" and error.param not in self._unsupported:
                logger.warning("%s takes no temperature, so it samples at its own.", self._name)
            self._unsupported.add(str(error.param))
        return self._complete(request, max_tokens, temperature)

    def _failed(self, why: str, fix: str) -> Reply:
        host = urlsplit(self._url).netloc.rpartition("@")[2]
        brief = " ".join(self._scrubbed(why).split())[:_LONGEST_ERROR].rstrip(".")
        return Reply("failed", f"{host}: {brief}. {fix}".strip())

    def _scrubbed(self, text: str) -> str:
        """Servers quote a key that they reject. A very short one is a placeholder, such as `x`."""
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
