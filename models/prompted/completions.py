"""What an OpenAI-compatible server's response means.

Only a reply that is known to be whole or refused, to a prompt that was read whole, is the model's.
"""

import re
from dataclasses import replace
from typing import Any

from finreason.models.prompted.chat import Conversation, Reply, status_of

_FINISHED = {"stop", "eos", "eos_token", "end_turn", "stop_sequence"}
_OUT_OF_TOKENS = {"length", "max_tokens"}
_REFUSED = {"content_filter", "refusal"}

_RATE_LIMIT = re.compile(r"rate[ _]limit|per (?:minute|hour|day)|quota", re.I)
_REPLY_LIMIT = re.compile(
    r"max_(?:new_|completion_)?tokens|(?:in|for) the completion|[1-9]\d* output tokens", re.I
)
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|maximum model length|(?:prompt|input) is too long", re.I
)
_FILTERED = re.compile(r"content[ _](?:filter|policy|management)|flagged|moderation", re.I)
_FIXES = {
    401: "Check OPENAI_API_KEY.",
    403: "Check that OPENAI_API_KEY may use this model.",
    404: "Check the model's name, and OPENAI_BASE_URL, which usually ends in /v1.",
}

# Tokenizers cut text into about these pieces before they cut it further.
_PIECE = re.compile(r"[^\r\n\w]?[^\W\d_]+|\d+| ?[^\s\w]+")
_LEAST_TOKENS_IN_A_PIECE = 0.8


class NoReplyError(Exception):
    """The response says nothing about the model."""

    def __init__(self, why: str, fix: str = "") -> None:
        super().__init__(why)
        self.why, self.fix = why, fix


def read_completion(body: Any, prompt: Conversation) -> Reply:
    """From the JSON of a response with status 200."""
    if not (isinstance(body, dict) and body.get("choices")) or body.get("error"):
        return read_rejection(200, body)
    choice, usage = body["choices"][0], body.get("usage") or {}
    message, finish = choice.get("message") or {}, str(choice.get("finish_reason")).lower()
    text = message.get("content") or message.get("refusal") or ""
    if not isinstance(text, str):
        text = "".join(part.get("text", "") for part in text)
    if choice.get("error") or finish not in _FINISHED | _OUT_OF_TOKENS | _REFUSED:
        told = _explanation(choice.get("error") or "")
        raise NoReplyError(f"the reply was not finished (finish_reason: {finish}). {told}")
    read, written = (
        count if isinstance(count := usage.get(name), int) else None
        for name in ("prompt_tokens", "completion_tokens")
    )
    pieces = sum(len(_PIECE.findall(own.content)) for own in prompt)
    if read and read < _LEAST_TOKENS_IN_A_PIECE * pieces:
        raise NoReplyError(
            f"it read {read:,} tokens of a prompt of {pieces:,} or more, so it cut the prompt",
            "Give the server a longer context.",
        )
    served_by = str(body.get("model") or "") or None
    reply = Reply(status_of(text, finish in _FINISHED), text, read, written, served_by=served_by)
    is_refused = message.get("refusal") or finish in _REFUSED
    return replace(reply, status="refused") if is_refused else reply


def read_rejection(status: int, body: object) -> Reply:
    why = _explanation(body)
    said = f"{body.get('code', '') if isinstance(body, dict) else ''} {why}"
    fix = _FIXES.get(status, "")
    if status in (200, 400, 403, 413, 422) and not _RATE_LIMIT.search(said):
        if _REPLY_LIMIT.search(said):
            fix = "Lower --max-tokens, or shorten the prompt."
        elif _TOO_LONG.search(said):
            return Reply("too_long", why)
        elif _FILTERED.search(said):
            return Reply("refused", why)
    if status == 200 and not why:
        raise NoReplyError("its answer is not a chat completion", "Check OPENAI_BASE_URL.")
    raise NoReplyError(f"HTTP {status}, {why or 'with no explanation'}", fix)


def _explanation(body: object) -> str:
    if isinstance(body, dict):
        told = (_explanation(body.get(name)) for name in ("message", "error", "detail", "msg"))
        return next(filter(None, told), "")
    if isinstance(body, list):
        return " ".join(map(_explanation, body)).strip()
    return body if isinstance(body, str) else ""
