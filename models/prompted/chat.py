"""Requests to a language model and its replies, whoever runs it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

Status = Literal["replied", "cut_off", "refused", "empty", "too_long", "failed"]
"""Only `replied` is read. `failed` says nothing about the model; the other four are wrong."""


class Message(NamedTuple):
    role: Literal["user", "assistant"]
    content: str


Conversation = tuple[Message, ...]


class ChatRequest(NamedTuple):
    messages: Conversation
    sample: int = 0  # tells one prompt's several samples apart


@dataclass(frozen=True)
class Reply:
    status: Status
    text: str = ""  # or why the request failed, or its prompt did not fit
    prompt_tokens: int | None = None
    reply_tokens: int | None = None
    seconds: float | None = None
    is_cached: bool = False
    served_by: str | None = None  # the model that a server named


Keep = Callable[[ChatRequest, Reply], None]


class ChatModel(Protocol):
    @property
    def identity(self) -> object:
        """What tells it from another model of the same name. It is stored only as a hash."""

    def served_by(self) -> str | None:
        """The model that stands behind the name now, if that can change and can be learned."""

    def ask(
        self,
        requests: Sequence[ChatRequest],
        max_tokens: int | None,
        temperature: float,
        keep: Keep,
    ) -> None:
        """Hand every request's reply to `keep`, from the calling thread, as soon as it is there."""


def status_of(text: str, is_finished: bool) -> Status:
    if not is_finished:
        return "cut_off"
    return "replied" if text.strip() else "empty"


def as_json(messages: Conversation) -> list[dict[str, str]]:
    return [message._asdict() for message in messages]
