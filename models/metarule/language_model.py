"""The control that puts the same problems to a Hugging Face language model."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from finreason.core.context import report_progress
from finreason.core.errors import InputError, UnavailableError
from finreason.core.numbers import find_numbers
from finreason.models.training.devices import resolve_device
from finreason.rules.arithmetic.syntax import CROSS, DEFAULT_PLACES, parse_problem

_BATCH = 16
_SPARE_TOKENS = 24  # beyond restating the problem and writing an answer as long again


class LanguageModel:
    """Causal or sequence-to-sequence; asked with no examples, and decoded greedily."""

    def __init__(self, name: str) -> None:
        self._device = resolve_device()
        self._tokenizer, model = _load(name)
        self._model = model.to(self._device).eval()
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._tokenizer.padding_side = "right" if model.config.is_encoder_decoder else "left"
        self.parameters: int = model.num_parameters()

    def answer(self, problems: Sequence[str]) -> list[str]:
        answers: dict[str, str] = {}
        by_length = sorted(set(problems), key=lambda problem: (len(problem), problem))
        for start in range(0, len(by_length), _BATCH):
            batch = by_length[start : start + _BATCH]
            answers.update(zip(batch, map(find_answer, batch, self._replies(batch)), strict=True))
            report_progress("Asking the language model", len(answers), len(by_length))
        return [answers[problem] for problem in problems]

    @torch.inference_mode()
    def _replies(self, problems: list[str]) -> list[str]:
        tokenizer = self._tokenizer
        inputs = tokenizer(
            [self._prompt(problem) for problem in problems],
            padding=True,
            add_special_tokens=not tokenizer.chat_template,
            return_token_type_ids=False,
            return_tensors="pt",
        ).to(self._device)
        written = self._model.generate(
            **inputs,
            do_sample=False,
            max_new_tokens=2 * max(map(len, problems)) + _SPARE_TOKENS,
            pad_token_id=tokenizer.pad_token_id,
        )
        if not self._model.config.is_encoder_decoder:
            written = written[:, inputs["input_ids"].shape[1] :]
        replies: list[str] = tokenizer.batch_decode(written, skip_special_tokens=True)
        # A model that was not tuned to chat goes on to invent further questions.
        return replies if tokenizer.chat_template else [r.strip().split("\n")[0] for r in replies]

    def _prompt(self, problem: str) -> str:
        if not self._tokenizer.chat_template:
            return f"Question: {question(problem)}\nAnswer:"
        message = {"role": "user", "content": question(problem)}
        return self._tokenizer.apply_chat_template(
            [message], tokenize=False, add_generation_prompt=True
        )


def question(problem: str) -> str:
    joiner = parse_problem(problem).joiner
    if joiner == CROSS:
        return f"What is the cross product {problem}? Reply with only the vector."
    if joiner:
        return f"Is {problem} true? Reply with only yes or no."
    places = f" to {DEFAULT_PLACES} decimal places" if "/" in problem else ""
    return f"What is {problem}{places}? Reply with only the number."


def find_answer(problem: str, reply: str) -> str:
    """The reply's last vector, first verdict or last number; failing that, the reply itself."""
    joiner = parse_problem(problem).joiner
    if joiner == CROSS:
        found = re.findall(r"[(\[][-+\d.,\s]+[)\]]", reply)[-1:]
    elif joiner:
        found = re.findall(r"\b(?:yes|no|true|false)\b", reply.lower())[:1]
    else:
        found = [number.literal for number in find_numbers(reply)[-1:]]
    return found[0] if found else reply.strip()


def _load(name: str) -> tuple[Any, Any]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        loader = (
            transformers.AutoModelForSeq2SeqLM
            if config.is_encoder_decoder
            else transformers.AutoModelForCausalLM
        )
        return tokenizer, loader.from_pretrained(
            name, trust_remote_code=False, use_safetensors=True, dtype="float32"
        )
    except (OSError, ValueError) as error:
        if Path(name).exists() or isinstance(error, ValueError):
            raise InputError(
                f"{name} is not a usable language model. It needs a config.json, a tokenizer and "
                f"safetensors weights, and no code of its own. ({str(error).splitlines()[0]})"
            ) from error
        raise UnavailableError(
            f"Could not get {name}: the Hugging Face hub cannot be reached, or has no such "
            "model. Check the name, or name a local folder."
        ) from error
