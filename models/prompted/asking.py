"""Puts prompts to a language model. Each reply is kept in the home, so none is paid for twice."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

from finreason.core.context import is_forced, show_progress
from finreason.core.files import content_hash, write_text
from finreason.core.settings import home
from finreason.models.prompted.chat import ChatModel, ChatRequest, Conversation, Reply
from finreason.models.prompted.settings import DEFAULT_CONCURRENCY, LOCAL, Prompting


def open_model(prompting: Prompting, concurrency: int = DEFAULT_CONCURRENCY) -> ChatModel:
    if prompting.model.startswith(LOCAL):
        from finreason.models.prompted.local import LocalModel

        return LocalModel(prompting.name)
    from finreason.models.prompted.served import ServedModel

    return ServedModel(prompting.name, concurrency)


def ask_all(
    model: ChatModel, prompting: Prompting, prompts: Sequence[Conversation]
) -> list[list[Reply]]:
    """Each prompt's samples. A request that failed is not kept, so the next run asks it again."""
    asked = [
        [ChatRequest(prompt, sample) for sample in range(prompting.samples)] for prompt in prompts
    ]
    settings = model.identity, prompting.max_tokens, prompting.temperature
    paths = {request: _path(settings, request) for samples in asked for request in samples}
    replies: dict[ChatRequest, Reply] = {}
    if not is_forced():
        replies = {request: kept for request, path in paths.items() if (kept := _read(path))}
    if any(reply.served_by for reply in replies.values()) and (now := model.served_by()):
        replies = {request: kept for request, kept in replies.items() if kept.served_by == now}
    # The server's limits may change. A limit on the reply that we set is part of the key.
    not_kept = {"failed", "too_long"} if prompting.max_tokens else {"failed", "too_long", "cut_off"}

    def keep(request: ChatRequest, reply: Reply) -> None:
        if reply.status not in not_kept:
            write_text(paths[request], json.dumps(asdict(reply)))
        replies[request] = reply
        show_progress(f"Asking {prompting.model}", len(replies), len(paths))

    if missing := [request for request in paths if request not in replies]:
        model.ask(missing, prompting.max_tokens, prompting.temperature, keep)

    def take(request: ChatRequest) -> Reply:
        """Two questions with one prompt share a reply, which was paid for once."""
        reply = replies[request]
        replies[request] = replace(reply, is_cached=reply.status != "failed")
        return reply

    return [list(map(take, samples)) for samples in asked]


def _path(settings: object, request: ChatRequest) -> Path:
    key = content_hash(settings, request)
    return home() / "replies" / key[:2] / f"{key}.json"


def _read(path: Path) -> Reply | None:
    try:
        return replace(Reply(**json.loads(path.read_bytes())), is_cached=True)
    except (FileNotFoundError, ValueError, TypeError):
        return None
