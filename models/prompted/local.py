"""A Hugging Face language model, causal or sequence-to-sequence, run in this process."""

import copy
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from inspect import signature
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers

from finreason.core.errors import InputError, UnavailableError
from finreason.core.files import content_hash
from finreason.models.pretrained import load_pretrained
from finreason.models.prompted.chat import (
    ChatRequest,
    Conversation,
    Keep,
    Reply,
    as_json,
    status_of,
)
from finreason.models.training.devices import has_native_bf16, resolve_device

_MOST_IN_A_BATCH, _TOKENS_IN_A_BATCH = 16, 8192
_LONGEST_REPLY = 8192  # tokens, where no limit is asked for
_SHORTEST_OPENING = 32  # tokens; a shorter one saves too little


class _Opening(NamedTuple):
    """The tokens that every prompt starts with: the instruction and the examples."""

    length: int = 0
    cache: Any = None


class LocalModel:
    """Its weights are loaded only once there is something to ask.

    They keep the 16 bits that they were published in, where the device has them.
    """

    def __init__(self, name: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._name, self._device = name, resolve_device()
        self._dtype = "auto" if _has_bf16(self._device) else "float32"
        with _explained(name):
            self._config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        self._tokenizer: Any = tokenizer
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        self._tokenizer.padding_side = "right" if self._config.is_encoder_decoder else "left"
        positions = getattr(self._config.get_text_config(), "max_position_embeddings", None)
        self._window: int = positions or self._tokenizer.model_max_length

    @property
    def identity(self) -> object:
        """The hub's revision; or for a folder, what shows that its files have changed."""
        if Path(self._name).is_dir():
            files = {path.name: path.stat() for path in Path(self._name).glob("*.*")}
            return self._name, {name: (own.st_size, own.st_mtime_ns) for name, own in files.items()}
        config = transformers.utils.cached_file(self._name, "config.json")
        return self._name, Path(str(config)).parent.name

    @property
    def parameters(self) -> int:
        return int(self._network.num_parameters())

    @cached_property
    def _network(self) -> Any:
        loader: Any = (
            transformers.AutoModelForSeq2SeqLM
            if self._config.is_encoder_decoder
            else transformers.AutoModelForCausalLM
        )
        with _explained(self._name):
            network = load_pretrained(loader, self._name, self._config, dtype=self._dtype)
        return network.to(self._device).eval()

    def served_by(self) -> None:
        """Its identity tells one revision from another."""

    def ask(
        self,
        requests: Sequence[ChatRequest],
        max_tokens: int | None,
        temperature: float,
        keep: Keep,
    ) -> None:
        max_tokens = max_tokens or min(self._window, _LONGEST_REPLY)
        tokens = {request: self._encode(request.messages) for request in requests}
        fitting = []
        for request, own in tokens.items():
            if self._room(len(own), max_tokens) > 0:
                fitting.append(request)
            else:
                why = f"The prompt has {len(own):,} tokens, and the model reads {self._window:,}."
                keep(request, Reply("too_long", why, len(own), 0))
        opening = self._read_opening([tokens[request] for request in fitting])
        for batch in self._batches({own: len(tokens[own]) for own in fitting}, max_tokens):
            torch.manual_seed(int(content_hash(batch)[:8], 16))
            room = self._room(len(tokens[batch[-1]]), max_tokens)
            prompts = [tokens[request] for request in batch]
            replies = self._generate(prompts, opening, room, temperature)
            for request, reply in zip(batch, replies, strict=True):
                keep(request, reply)

    def _room(self, prompt_tokens: int, max_tokens: int) -> int:
        """How many tokens the reply may have."""
        if self._config.is_encoder_decoder:
            return max_tokens if prompt_tokens <= self._window else 0
        return min(max_tokens, self._window - prompt_tokens)

    def _batches(
        self, sizes: dict[ChatRequest, int], max_tokens: int
    ) -> Iterator[list[ChatRequest]]:
        """Shortest first. A prompt that leaves less room than `max_tokens` goes alone."""
        batch: list[ChatRequest] = []
        for request in sorted(sizes, key=sizes.__getitem__):
            most = min(_MOST_IN_A_BATCH, _TOKENS_IN_A_BATCH // (sizes[request] + max_tokens))
            if batch and (
                len(batch) >= most or self._room(sizes[request], max_tokens) < max_tokens
            ):
                yield batch
                batch = []
            batch.append(request)
        if batch:
            yield batch

    def _encode(self, messages: Conversation) -> list[int]:
        tokenizer = self._tokenizer
        if tokenizer.chat_template:
            text = tokenizer.apply_chat_template(
                as_json(messages), tokenize=False, add_generation_prompt=True
            )
        else:
            turns = (
                f"Question: {content}\nAnswer:" if role == "user" else f" {content}\n\n"
                for role, content in messages
            )
            text = "".join(turns)
        return list(tokenizer.encode(text, add_special_tokens=not tokenizer.chat_template))

    @torch.inference_mode()
    def _read_opening(self, prompts: list[list[int]]) -> _Opening:
        """Read once. Padding then falls after it, which only plain, full attention ignores."""
        if len(prompts) < 2 or self._config.is_encoder_decoder:
            return _Opening()
        places = zip(*(prompt[:-1] for prompt in prompts), strict=False)
        shared = [place[0] for place in takewhile(lambda place: len(set(place)) == 1, places)]
        takes_positions = "position_ids" in signature(self._network.forward).parameters
        if len(shared) < _SHORTEST_OPENING or not takes_positions:
            return _Opening()
        read = self._network(torch.tensor([shared], device=self._device), use_cache=True)
        cache = read.get("past_key_values")
        is_plain = set(map(type, getattr(cache, "layers", ()))) == {transformers.DynamicLayer}
        return _Opening(len(shared), cache) if is_plain else _Opening()

    @torch.inference_mode()
    def _generate(
        self, prompts: list[list[int]], opening: _Opening, most: int, temperature: float
    ) -> list[Reply]:
        network, started = self._network, time.monotonic()
        rests = {"input_ids": [prompt[opening.length :] for prompt in prompts]}
        inputs = self._tokenizer.pad(rests, return_tensors="pt").to(self._device)
        if opening.length:
            first = torch.tensor([own[: opening.length] for own in prompts], device=self._device)
            inputs = {
                "input_ids": torch.cat([first, inputs["input_ids"]], 1),
                "attention_mask": torch.cat([torch.ones_like(first), inputs["attention_mask"]], 1),
                "cache": copy.deepcopy(opening.cache),
            }
            inputs["cache"].batch_repeat_interleave(len(prompts))
        sampling = {"temperature": temperature} if temperature else {}
        written = network.generate(
            **inputs,
            **sampling,
            do_sample=bool(temperature),
            max_new_tokens=most,
            pad_token_id=self._tokenizer.pad_token_id,
        )
        start = 1 if self._config.is_encoder_decoder else inputs["input_ids"].shape[1]
        seconds = time.monotonic() - started
        rows = zip(prompts, written[:, start:].tolist(), strict=True)
        return [self._reply(len(prompt), tokens, seconds) for prompt, tokens in rows]

    def _reply(self, prompt_tokens: int, tokens: list[int], seconds: float) -> Reply:
        ends = self._network.generation_config.eos_token_id
        ends = ends if isinstance(ends, list) else [ends]
        end = next((place for place, token in enumerate(tokens, 1) if token in ends), None)
        text = self._tokenizer.decode(tokens[:end], skip_special_tokens=True)
        is_finished = end is not None
        if not self._tokenizer.chat_template:
            # A model that was not tuned to chat goes on to invent further questions.
            text, newline, _ = text.lstrip().partition("\n")
            is_finished = is_finished or bool(newline)
        return Reply(status_of(text, is_finished), text, prompt_tokens, len(tokens[:end]), seconds)


def _has_bf16(device: str) -> bool:
    if device == "cuda":
        return has_native_bf16()
    features = torch.cpu.get_capabilities()
    return device == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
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
