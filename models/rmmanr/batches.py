"""Pads inputs and targets into tensors, and groups inputs of like length."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor

from finreason.models.rmmanr.inputs import Input, Option
from finreason.models.rmmanr.symbols import EOF, FIRST_OPTION, Target
from finreason.models.tensors import padded

_BATCHES_IN_A_BUCKET = 20


def collate_inputs(inputs: Sequence[Input]) -> dict[str, Tensor]:
    def options(value: Callable[[Option], int]) -> Tensor:
        return padded([np.array(list(map(value, own.options)), np.int64) for own in inputs], -1)

    return {
        "token_ids": padded([np.array(source.token_ids) for source in inputs], -1),
        "question_length": torch.tensor([source.question_length for source in inputs]),
        "token_features": padded([source.token_features for source in inputs]),
        "cues": padded([source.evidence.reading.query.cues for source in inputs]),
        "number_tokens": padded([source.number_tokens for source in inputs], -1),
        "number_features": padded([source.number_features for source in inputs]),
        "relations": padded([source.relations for source in inputs]),
        "option_kinds": options(lambda option: option.kind),
        "option_numbers": options(lambda option: option.number),
        "option_is_zero": options(lambda option: option.is_zero) > 0,
    }


def collate_targets(targets: Sequence[Target], options: int) -> dict[str, Tensor]:
    """Each program is followed by EOF. `options` is the width of the inputs' batch."""
    steps = max(len(target.symbols) for target in targets) + 1
    symbols = np.zeros((len(targets), steps, 3), np.int64)
    symbols[:, :, 0] = EOF
    equals = np.zeros((len(targets), steps, 2, FIRST_OPTION + options), bool)
    for index, target in enumerate(targets):
        length, _, operands = target.equals.shape
        symbols[index, :length] = target.symbols
        equals[index, :length, :, :operands] = target.equals
    return {"symbols": torch.from_numpy(symbols), "equals": torch.from_numpy(equals)}


def length_buckets(
    lengths: Sequence[int], size: int, random: np.random.Generator
) -> list[list[int]]:
    """Shuffled batches whose members are of like length, so that little of each is padding."""
    order, span = random.permutation(len(lengths)).tolist(), size * _BATCHES_IN_A_BUCKET
    batches = []
    for start in range(0, len(order), span):
        bucket = sorted(order[start : start + span], key=lengths.__getitem__)
        batches += [bucket[at : at + size] for at in range(0, len(bucket), size)]
    return [batches[index] for index in random.permutation(len(batches))]
