"""Language models in this process, and a real one behind a real server."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from finreason.core.context import run_context
from finreason.models.prompted.asking import ask_all, open_model
from finreason.models.prompted.chat import Message
from finreason.models.prompted.settings import Prompting, Service
from finreason.rules.questions.sample import sample_dataset
from finreason.stages.evaluation.prompted import evaluate_prompted
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

REAL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def save_model(folder, window):
    """Random weights, over a vocabulary of the numbers below 50."""
    import torch
    from tokenizers import Tokenizer, models, pre_tokenizers
    from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast

    words = Tokenizer(models.WordLevel({str(n): n for n in range(50)}, unk_token="0"))
    words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    PreTrainedTokenizerFast(tokenizer_object=words, eos_token="49").save_pretrained(folder)
    sizes = {"n_positions": window, "n_embd": 16, "n_layer": 2, "n_head": 2, "vocab_size": 50}
    torch.manual_seed(0)
    config = GPT2Config(bos_token_id=49, eos_token_id=49, initializer_range=0.5, **sizes)
    GPT2LMHeadModel(config).save_pretrained(folder)


def test_prompts_that_share_their_opening_get_the_replies_that_each_gets_alone(tmp_path):
    save_model(tmp_path, window=80)
    prompting = Prompting(f"llm:{tmp_path}", max_tokens=8)
    model, opening = open_model(prompting), " ".join(map(str, range(40)))
    prompts = [(Message("user", f"{opening} {rest}"),) for rest in ("3", "8 9 7 1 5 6", "2 4 4")]
    with run_context(force=True):
        alone = [ask_all(model, prompting, [prompt])[0][0].text for prompt in prompts]
        together = [own[0] for own in ask_all(model, prompting, prompts)]
    assert [(own.text, own.is_cached) for own in together] == [(text, False) for text in alone]
    assert len(set(alone)) == 3
    assert not model._network.use_kernels


def test_a_prompt_that_does_not_fit_is_recorded_and_never_cut(tmp_path):
    save_model(tmp_path, window=16)
    prompting = Prompting(f"llm:{tmp_path}", samples=2, max_tokens=6)
    prompts = [(Message("user", "1 " * count),) for count in (1, 12, 14)]
    short, tight, long = ask_all(open_model(prompting), prompting, prompts)
    assert [own[0].prompt_tokens for own in (short, tight, long)] == [3, 14, 16]
    assert all(1 <= reply.reply_tokens <= 2 for reply in tight)
    assert [reply.status for reply in long] == ["too_long"] * 2
    again = ask_all(open_model(prompting), prompting, prompts)
    assert [(own.text, own.is_cached) for own in again[0]] == [(own.text, True) for own in short]


@pytest.fixture
def real_server(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [Path(sys.executable).with_name("transformers"), "serve", REAL, "--dtype", "float32"]
    with subprocess.Popen([*serve, "--host", "127.0.0.1", "--port", str(port)]) as process:
        try:
            while not _is_listening(port):
                assert process.poll() is None
                time.sleep(1)
            monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
            monkeypatch.delenv("OPENAI_API_KEY", raising=False)
            yield
        finally:
            process.terminate()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.e2e
def test_a_real_model_replies_alike_in_process_and_behind_a_server(real_server):
    dataset = sample_dataset(sizes={"train": 3, "dev": 2, "test": 1})
    for model in (f"llm:{REAL}", f"openai:{REAL}"):
        with record_run("evaluate") as run:
            prompting = Prompting(model, shots=1, context="retrieved", max_tokens=32)
            evaluate_prompted(run, prompting, Service(1), dataset)
    rows = fetch(
        "select trim(reply) as reply, prompt_tokens from replies order by model_id, example_id"
    )
    assert rows[:2] == rows[2:]
    assert all(row["reply"] for row in rows)
    assert [row["n"] for row in fetch("from latest_leaderboard")] == [2, 2]
