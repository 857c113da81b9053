import itertools
import json
import threading
from dataclasses import replace

import pytest

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError, InputError
from finreason.models.prompted.settings import Prompting, Service, server_connection
from finreason.rules.questions.sample import sample_dataset
from finreason.stages.evaluation.compare import compare
from finreason.stages.evaluation.prompted import evaluate_prompted, evaluate_prompted_arithmetic
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

DATASET = sample_dataset(sizes={"train": 9, "dev": 8, "test": 1})
DEV = DATASET.splits["dev"]


def evaluate(model="openai:m", service=None, limit=None, dataset=DATASET, **prompting):
    with record_run("evaluate") as run:
        settings = Prompting(model, **prompting), service or Service()
        return evaluate_prompted(run, *settings, dataset, limit=limit)


def place(prompt):
    """Which dev question a whole page's prompt asks."""
    return next(
        n
        for n, own in enumerate(DEV)
        if prompt.endswith(own.question.text) and " | ".join(own.question.page.table[-1]) in prompt
    )


def knowing(**faults):
    """Writes the gold program, but for the questions named as `q0`, `q1`..."""

    def respond(prompt):
        program = DEV[place(prompt)].gold.program
        return faults.get(f"q{place(prompt)}", f"Let me think.\n```\n{program}\n```")

    return respond


def test_replies_are_scored_stored_and_priced_and_silence_is_wrong(server):
    server.respond = knowing(
        q0={"content": DEV[0].gold.program, "finish": "length"},
        q1={"refusal": "I cannot help."},
        q2="",
        q3={"status": 400, "error": {"code": "context_length_exceeded", "message": "Too long."}},
    )
    model_id = evaluate(service=Service(4, 2.0, 10.0), shots=2)

    assert model_id == "openai:m@program-shots2-samples1-page"
    assert fetch("select model_id, n, exe_acc, prog_acc from latest_leaderboard") == [
        {"model_id": model_id, "n": 8, "exe_acc": 0.5, "prog_acc": 0.5}
    ]
    stored = {row["example_id"]: row for row in fetch("from replies")}
    outcomes = [stored[example.id]["outcome"] for example in DEV]
    assert outcomes == ["cut_off", "refused", "empty", "too_long", *["replied"] * 4]
    last = stored[DEV[-1].id]
    assert json.loads(last["prompt"]) in [request["messages"] for request in server.requests]
    assert DEV[-1].gold.program in last["reply"]
    assert last["latency"] > 0
    [usage] = fetch("from language_model_usage")
    assert usage["cost"] == usage["paid"] == pytest.approx(7 * 0.0021)


@pytest.mark.parametrize("style", ["direct", "cot", "program"])
def test_examples_come_from_train_and_a_prompt_does_not_depend_on_the_label(server, style):
    evaluate(style=style, shots=3, context="retrieved", limit=2)
    shots = [own["content"] for own in server.requests[0]["messages"][:-1:2]]
    train = tuple(own.question.text for own in DATASET.splits["train"])
    assert [shot.endswith(train) for shot in shots] == [True] * 3

    relabelled = tuple(replace(own, gold=DEV[-1].gold) for own in DEV)
    other = replace(DATASET, splits={**DATASET.splits, "dev": relabelled})
    evaluate(style=style, shots=3, context="retrieved", limit=2, dataset=other)
    assert len(server.requests) == 2
    with pytest.raises(InputError, match="Lower --shots"):
        evaluate(shots=30)


def test_a_failed_request_leaves_the_run_unranked_and_only_it_is_asked_again(server, home):
    server.respond = knowing(
        q1={"status": 500, "error": {"message": f"Bad day for {server.key}"}}, q2={"raw": b'{"cho'}
    )
    with pytest.raises(FinreasonError, match=r"incomplete.*2 of 8") as raised:
        evaluate()
    assert raised.value.exit_status == 1
    assert not fetch("from leaderboard")
    assert fetch("select is_complete from language_model_usage") == [{"is_complete": False}]
    assert server.key not in str([raised.value, fetch("from replies"), fetch("from runs")])
    assert not any(server.key in path.read_text() for path in home.rglob("*.json"))

    server.respond, server.requests = knowing(), []
    evaluate()
    assert sorted(place(own["messages"][-1]["content"]) for own in server.requests) == [1, 2]
    assert fetch("select exe_acc from leaderboard") == [{"exe_acc": 1}]
    with run_context(force=True):
        evaluate()
    assert len(server.requests) == 2 + 8


def test_an_interrupted_run_keeps_its_replies(server):
    def interrupt(activity, done, total):
        if done == 5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), run_context(progress=interrupt):
        evaluate()
    evaluate()
    assert fetch("select cached from language_model_usage") == [{"cached": 5}]


def test_the_wait_that_a_server_asks_for_is_kept(server, monkeypatch):
    waits, responses = [], iter([{"status": 429, "headers": {"Retry-After": "7"}}, {"status": 500}])
    server.respond = lambda prompt: next(responses, DEV[0].gold.program)
    monkeypatch.setattr("time.sleep", waits.append)
    evaluate(limit=1)
    assert waits[0] == pytest.approx(7, abs=0.5)
    assert fetch("select exe_acc from leaderboard") == [{"exe_acc": 1}]


def test_a_rejected_key_stops_the_run_at_once(server):
    server.respond = lambda prompt: {"status": 401, "error": {"message": f"Not {server.key}"}}
    with pytest.raises(FinreasonError, match=r"Not \[key\]. Check OPENAI_API_KEY"):
        evaluate(service=Service(1))
    assert len(server.requests) == 1


def test_a_setting_that_a_reasoning_model_refuses_is_replaced(server):
    def respond(prompt):
        refused = [own for own in ("max_tokens", "temperature") if own in server.requests[-1]]
        error = refused and {"code": "unsupported_parameter", "param": refused[0]}
        return {"status": 400, "error": error} if error else "1"

    server.respond = respond
    evaluate(service=Service(1), limit=2)
    assert [own.get("max_completion_tokens") for own in server.requests] == [None, *[1024] * 3]


def test_requests_run_side_by_side_up_to_the_limit(server):
    together, threads = threading.Barrier(4, timeout=60), []

    def respond(prompt):
        threads.append(len(server.requests))
        together.wait()
        return "1"

    server.respond = respond
    evaluate(service=Service(4))
    assert max(threads[:4]) == 4


def test_samples_vote_on_the_executed_answer(server):
    replies = iter(["add(7, 7)", "I cannot say.", DEV[0].gold.program, "", str(DEV[0].gold.answer)])
    server.respond = lambda prompt: next(replies)
    evaluate(service=Service(1), samples=5, limit=1)
    assert fetch("select exe_correct, confidence from finqa_predictions") == [
        {"exe_correct": True, "confidence": 0.4}
    ]
    assert {request["temperature"] for request in server.requests} == {0.7}


def test_a_part_never_displaces_a_full_run_and_is_compared_on_its_own_questions(server):
    server.respond = knowing(q7="no idea")
    full = evaluate()
    evaluate(limit=3)
    part = evaluate("openai:m-mini", limit=3)
    assert fetch("select model_id, n, is_part from latest_leaderboard order by n") == [
        {"model_id": part, "n": 3, "is_part": True},
        {"model_id": full, "n": 8, "is_part": False},
    ]
    assert (compare(full, part).n, compare(full, part).difference) == (3, 0)


def test_arithmetic_is_asked_directly_or_worked_by_a_calculator(server, tmp_path, monkeypatch):
    (tmp_path / "test.jsonl").write_text(json.dumps({"answer": "<<48/2=24>>"}))
    monkeypatch.setenv("FINREASON_GSM8K", str(tmp_path))
    counter = itertools.count()

    def respond(prompt):
        if "48/2" not in prompt:
            return {"refusal": "No."}
        return ["48 / 2 = 24. The answer is **24**.", "```\n48/2\n```"][next(counter)]

    server.respond = respond
    for style in ("cot", "program"):
        with record_run("evaluate") as run:
            prompting = Prompting("openai:m", style, shots=2)
            evaluate_prompted_arithmetic(run, prompting, Service(), limit=1)
    right = "select model_id, test_set from arithmetic_predictions where correct order by all"
    assert fetch(right) == [
        {"model_id": f"openai:m@{style}-shots2-samples1-arithmetic", "test_set": "gsm8k"}
        for style in ("cot", "program")
    ]
    assert fetch("select distinct is_part from arithmetic_accuracy") == [{"is_part": True}]


@pytest.mark.parametrize(
    ("url", "key", "message"),
    [
        ("", "", "needs OPENAI_API_KEY"),
        ("127.0.0.1:1", "", "must be a URL"),
        ("http://127.0.0.1:1", "sk-one\ntwo", "no key can"),
    ],
)
def test_a_faulty_connection_is_refused_before_anything_is_sent(url, key, message, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", url)
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with pytest.raises(InputError, match=message):
        server_connection()
