"""Fine-tunes an encoder to tag words."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from finreason.core.context import show_progress
from finreason.models.rmmanr.config import RmmanrConfig
from finreason.models.rmmanr.encoder import new_encoder
from finreason.models.tagger.tagger import NETWORK, TAGS, TOKENIZER, TRAITS, Pieces, Token
from finreason.models.weights import quantise, save_tensors

_RATE, _HEAD_RATE, _WARM_UP = 2.2e-4, 2e-3, 0.06
_PIECES_IN_A_BATCH = 600
_HIDDEN = 0.04  # of the pieces, so that it learns to tag a word that it does not know
_UNTAGGED = -100
_OPERATIONS_WEIGHT = 0.25


class TaggedQuestion(NamedTuple):
    tokens: Sequence[Token]
    tags: str
    operations: Sequence[bool]


_Example = tuple[Pieces, TaggedQuestion]


def fit_tagger(
    epochs: Sequence[Sequence[TaggedQuestion]], encoder: str, folder: Path, seed: int
) -> None:
    """Writes its two files into the folder. `encoder` is a BERT with heads of HEAD_WIDTH."""
    torch.manual_seed(seed)
    network, tokenizer = new_encoder(RmmanrConfig(encoder=encoder, width=1), ())
    tokenizer.no_padding()
    network.set_attn_implementation("eager")  # on a CPU, its backward pass is the faster
    network.get_input_embeddings().requires_grad_(False)
    width, random = network.config.hidden_size, Random(seed)
    sizes = {
        "traits": (TRAITS, width),
        "tags": (width, len(TAGS)),
        "operations": (width, len(epochs[0][0].operations)),
    }
    heads = nn.ModuleDict({name: nn.Linear(*size) for name, size in sizes.items()})
    for weights in heads["traits"].parameters():
        nn.init.zeros_(weights)
    encoded = ([(Pieces.of(own.tokens, tokenizer), own) for own in epoch] for epoch in epochs)
    batches = [batch for epoch in encoded for batch in _batches(epoch, random)]
    groups = [
        {"params": network.parameters(), "lr": _RATE},
        {"params": heads.parameters(), "lr": _HEAD_RATE},
    ]
    optimiser, steps = torch.optim.AdamW(groups, fused=True), len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps)
    )
    has_bfloat16 = torch.cpu.get_capabilities().get("avx512_bf16", False)
    for step, batch in enumerate(batches):
        show_progress("Training the tagger", step, steps)
        ids, traits, wanted = _tensors(batch)
        is_hidden = torch.rand(ids.shape) < _HIDDEN
        embedded = network.get_input_embeddings()(ids) * ~is_hidden[..., None]
        with torch.autocast("cpu", torch.bfloat16, enabled=has_bfloat16):
            added = heads["traits"](traits)
            states = network(inputs_embeds=embedded + added, attention_mask=ids > 0)[0]
        scores = heads["tags"](states.float()).transpose(1, 2)
        loss = nn.functional.cross_entropy(scores, wanted, ignore_index=_UNTAGGED)
        means = (states * (ids > 0)[..., None]).sum(1) / (ids > 0).sum(1, keepdim=True)
        asked = torch.tensor([own.operations for _, own in batch]).float()
        misses = nn.functional.binary_cross_entropy_with_logits(
            heads["operations"](means), asked, reduction="sum"
        )
        (loss + _OPERATIONS_WEIGHT * misses / len(batch)).backward()
        nn.utils.clip_grad_norm_(chain(network.parameters(), heads.parameters()), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
    save_tensors(network.state_dict() | heads.state_dict(), folder / NETWORK)
    quantise(folder / NETWORK)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)


def _batches(examples: list[_Example], random: Random) -> list[list[_Example]]:
    """Of like lengths, so that little is padding."""
    batches: list[list[_Example]] = [[]]
    for example in sorted(examples, key=lambda own: len(own[0].ids) + 3 * random.random()):
        if len(batches[-1]) * len(example[0].ids) > _PIECES_IN_A_BATCH:
            batches.append([])
        batches[-1].append(example)
    return random.sample(batches, len(batches))


def _tensors(batch: list[_Example]) -> tuple[Tensor, Tensor, Tensor]:
    ids = pad_sequence([torch.tensor(own.ids) for own, _ in batch], batch_first=True)
    traits = pad_sequence([torch.from_numpy(own.traits) for own, _ in batch], batch_first=True)
    wanted = np.full(ids.shape, _UNTAGGED)
    for row, (pieces, question) in zip(wanted, batch, strict=True):
        row[pieces.firsts] = [*map(TAGS.index, question.tags)]
    return ids, traits, torch.from_numpy(wanted)
