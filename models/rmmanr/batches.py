"""Pads inputs and targets into tensors, and groups inputs of like length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from finreason.models.rmmanr.inputs import Input
from finreason.models.rmmanr.symbols import EOF, FIRST_OPTION, Target

_BATCHES_IN_A_BUCKET = 20


def collate_inputs(inputs: Sequence[Input]) -> dict[str, Tensor]:
    def options(values: Any) -> Tensor:
        return _padded([np.array([values(o, i) for o in i.options], np.int64) for i in inputs], -1)

    def is_zero(option: Any, source: Input) -> bool:
        return bool(source.evidence.reading.places["value"][option.argument.mention] == 0)

    return {
        "token_ids": _padded([np.array(source.token_ids) for source in inputs], -1),
        "question_length": torch.tensor([source.question_length for source in inputs]),
        "token_features": _padded([source.token_features for source in inputs]),
        "cues": _padded([source.evidence.reading.query.cues for source in inputs]),
        "number_tokens": _padded([source.number_tokens for source in inputs], -1),
        "number_features": _padded([source.number_features for source in inputs]),
        "relations": _padded([source.relations for source in inputs]),
        "option_kinds": options(lambda option, _: option.kind),
        "option_numbers": options(lambda option, _: option.number),
        "option_is_zero": options(is_zero) > 0,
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


def _padded(arrays: Sequence[NDArray[Any]], fill: int = 0) -> Tensor:
    shape = np.max([array.shape for array in arrays], axis=0).clip(1)
    batch = np.full((len(arrays), *shape), fill, arrays[0].dtype)
    for index, array in enumerate(arrays):
        batch[(index, *map(slice, array.shape))] = array
    return torch.from_numpy(batch)
