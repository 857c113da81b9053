import json

import pytest

from finreason.models.prompted.asking import ask_all, open_model
from finreason.models.prompted.chat import Message
from finreason.models.prompted.settings import Prompting


def ask(*texts, **settings):
    prompting = Prompting("openai:m", **settings)
    prompts = [(Message("user", text),) for text in texts]
    return [reply for [reply] in ask_all(open_model(prompting, 1), prompting, prompts)]


def rejected(status, message, code=None):
    return {"status": status, "error": {"message": message, "code": code}}


def raw(status, body):
    return {"status": status, "raw": json.dumps(body).encode()}


CONTEXT = "This model's maximum context length is 2048 tokens"
HALF = {"message": {"content": "1"}, "finish_reason": "stop", "error": {"message": "Upstream died"}}


@pytest.mark.parametrize(
    ("response", "told"),
    [
        *(
            ({"content": "12", "finish": finish}, f"finish_reason: {str(finish).lower()}")
            for finish in ("error", "abort", "model_length", "tool_calls", None)
        ),
        (rejected(413, "Too large on tokens per minute", "rate_limit_exceeded"), "per minute"),
        (rejected(413, "Request Entity Too Large"), "HTTP 413, Request Entity"),
        (rejected(400, f"'max_tokens' is too large: 1024. {CONTEXT}"), "Lower --max-tokens"),
        (rejected(400, f"{CONTEXT} (1500 in the messages, 1024 in the completion)"), "Lower --max"),
        (rejected(403, "Not in your region"), "Not in your region"),
        (raw(400, [{"error": {"message": "No such location"}}]), "No such location"),
        (raw(400, {"error": "Model is unloaded"}), "Model is unloaded"),
        (raw(400, "Bad template"), "Bad template"),
        (raw(422, {"detail": [{"msg": "Field required"}]}), "Field required"),
        (raw(200, {"error": {"message": "Provider is down"}}), "Provider is down"),
        (raw(200, "Out of credit"), "Out of credit"),
        (raw(200, {"choices": [HALF]}), "Upstream died"),
        (raw(200, {"choices": []}), "not a chat completion"),
        ({"content": "12", "read": 100}, "cut the prompt"),
    ],
)
def test_a_servers_fault_is_explained_and_is_not_kept_as_the_models_answer(server, response, told):
    prompt = "Revenue was 391,035 in 2024. " * 50
    server.respond = lambda prompt: response
    [reply] = ask(prompt)
    assert reply.status == "failed"
    assert told in reply.text
    server.respond = lambda prompt: "7"
    assert [reply.text for reply in ask(prompt)] == ["7"]


@pytest.mark.parametrize(
    ("message", "status"), [("Your input was flagged", "refused"), ("Forbidden", "failed")]
)
def test_a_403_for_one_prompt_stops_no_other(server, message, status):
    server.respond = lambda prompt: rejected(403, message) if prompt == "a" else "7"
    assert [reply.status for reply in ask("a", "b", "c")] == [status, "replied", "replied"]


@pytest.mark.parametrize(
    ("response", "status"),
    [({"content": "Let me", "finish": "length"}, "cut_off"), (rejected(400, CONTEXT), "too_long")],
)
def test_what_the_servers_own_limit_stopped_is_asked_again(server, response, status):
    server.respond = lambda prompt: response
    assert ask("a", max_tokens=None)[0].status == status
    assert "max_tokens" not in server.requests[0]
    server.respond = lambda prompt: "7"
    assert ask("a", max_tokens=None)[0].text == "7"


def test_replies_are_kept_only_while_the_server_names_the_same_model(server):
    server.respond = lambda prompt: server.model
    for model, is_cached in [("m-may", False), ("m-may", True), ("m-june", False)]:
        server.model = model
        assert [(own.text, own.is_cached) for own in ask("a", "b")] == [(model, is_cached)] * 2
