"""A model behind an OpenAI-compatible server. The official client retries after Retry-After."""

import logging
import re
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Any
from urllib.parse import urlsplit

import openai

from finreason.models.prompted.chat import ChatRequest, Keep, Reply, as_json, status_of
from finreason.models.prompted.settings import server_connection

logger = logging.getLogger(__name__)

RETRIES = 4
FAILURES_IN_A_ROW = 20  # then the server is taken to be down

_LONGEST_ERROR, _SHORTEST_SECRET = 300, 8
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|maximum model length|(?:prompt|input) is too long", re.I
)
_FILTERED = re.compile(r"content[ _](?:filter|policy|management)", re.I)
_FIXES = {
    401: "Check OPENAI_API_KEY.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check the model's name, and OPENAI_BASE_URL, which usually ends in /v1.",
}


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
        return self._name, self._url.rstrip("/")

    def ask(
        self, requests: Sequence[ChatRequest], max_tokens: int, temperature: float, keep: Keep
    ) -> None:
        self._given_up, self._failures = None, 0
        pool = ThreadPoolExecutor(self._concurrency)
        try:
            sent = {pool.submit(self._reply, own, max_tokens, temperature): own for own in requests}
            for future in as_completed(sent):
                keep(sent[future], future.result())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _reply(self, request: ChatRequest, max_tokens: int, temperature: float) -> Reply:
        if self._given_up:
            return self._given_up
        started = time.monotonic()
        try:
            reply = self._read(self._complete(request, max_tokens, temperature), started)
        except openai.APIStatusError as error:
            reply = self._rejected(error)
        except openai.APIConnectionError as error:
            reply = self._failed(f"{error.__cause__ or error}", "Check OPENAI_BASE_URL.")
        except (openai.APIError, ValueError, TypeError, AttributeError, LookupError):
            reply = self._failed("its answer is not a chat completion", "Check OPENAI_BASE_URL.")
        self._failures = self._failures + 1 if reply.status == "failed" else 0
        if self._failures >= FAILURES_IN_A_ROW:
            self._given_up = reply
        return reply

    def _complete(self, request: ChatRequest, max_tokens: int, temperature: float) -> Any:
        """Reasoning models refuse two settings that other servers know by no other name."""
        options: dict[str, Any] = {"max_tokens": max_tokens, "temperature": temperature}
        if "max_tokens" in self._unsupported:
            options["max_completion_tokens"] = options.pop("max_tokens")
        if "temperature" in self._unsupported:
            del options["temperature"]
        messages: Any = as_json(request.messages)
        try:
            return self._client.chat.completions.create(
                model=self._name, messages=messages, **options
            )
        except openai.BadRequestError as error:
            is_unsupported = str(error.code).startswith("unsupported")
            if not is_unsupported or error.param not in {"max_tokens", "temperature"} & {*options}:
                raise
            if error.param == "temperature" and error.param not in self._unsupported:
                logger.warning("%s takes no temperature, so it samples at its own.", self._name)
            self._unsupported.add(str(error.param))
        return self._complete(request, max_tokens, temperature)

    def _read(self, completion: Any, started: float) -> Reply:
        choice = completion.choices[0]
        text = choice.message.content or choice.message.refusal or ""
        if not isinstance(text, str):
            text = "".join(part.get("text", "") for part in text)
        status = status_of(text, choice.finish_reason != "length")
        if choice.message.refusal or choice.finish_reason == "content_filter":
            status = "refused"
        prompt_tokens, reply_tokens = (
            count if isinstance(count := getattr(completion.usage, name, None), int) else None
            for name in ("prompt_tokens", "completion_tokens")
        )
        seconds = time.monotonic() - started
        return Reply(status, self._scrubbed(text), prompt_tokens, reply_tokens, seconds)

    def _rejected(self, error: openai.APIStatusError) -> Reply:
        told = error.body.get("message") if isinstance(error.body, dict) else None
        why, code = self._brief(str(told or error.message)), error.status_code
        if code == 413 or (code in (400, 422) and _TOO_LONG.search(f"{error.code} {why}")):
            return Reply("too_long", why)
        if code == 400 and _FILTERED.search(f"{error.code} {why}"):
            return Reply("refused", why)
        failure = self._failed(f"HTTP {code}, {why}", _FIXES.get(code, ""))
        if code in _FIXES:  # every other request would meet the same
            self._given_up = failure
        return failure

    def _failed(self, why: str, fix: str) -> Reply:
        host = urlsplit(self._url).netloc.rpartition("@")[2]
        return Reply("failed", f"{host}: {self._brief(why).rstrip('.')}. {fix}".strip())

    def _brief(self, text: str) -> str:
        return " ".join(self._scrubbed(text).split())[:_LONGEST_ERROR]

    def _scrubbed(self, text: str) -> str:
        """Servers quote a key that they reject. A very short one is a placeholder, such as `x`."""
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text
