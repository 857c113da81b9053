"""Pads inputs and targets into tensors, and groups inputs of like length."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from finreason.models.rmmanr.inputs import Input, Option
from finreason.models.rmmanr.symbols import EOF, FIRST_OPTION, Target
from finreason.models.tensors import padded

MOST_TARGETS = 3  # of one question, in one batch

_BATCHES_IN_A_BUCKET = 20
_TOKEN_MULTIPLE = 32
_LEAST_OPTIONS = 64


def collate_inputs(inputs: Sequence[Input]) -> dict[str, Tensor]:
    def options(value: Callable[[Option], int]) -> Tensor:
        return padded([np.array(list(map(value, own.options)), np.int64) for own in inputs], -1)

    return {
        "token_ids": padded([np.array(source.token_ids) for source in inputs], -1),
        "question_length": torch.tensor([source.question_length for source in inputs]),
        "token_features": padded([source.token_features for source in inputs]),
        "cues": padded([source.cues for source in inputs]),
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


def in_few_shapes(batch: dict[str, Tensor]) -> dict[str, Tensor]:
    """The same batch with more padding, so that its shapes recur."""
    tokens = -batch["token_ids"].shape[1] % _TOKEN_MULTIPLE
    widest = max(batch["number_tokens"].shape[1], batch["option_kinds"].shape[1])
    width = max(_LEAST_OPTIONS, 2 ** (widest - 1).bit_length())
    numbers, options = (width - batch[name].shape[1] for name in ("number_tokens", "option_kinds"))
    targets = {name: batch[name] for name in ("owners", "weights", "symbols", "equals")}
    if (drawn := len(batch["owners"])) > (questions := len(batch["token_ids"])):
        places = torch.arange(questions * MOST_TARGETS)  # the last is repeated, with no weight
        targets = {name: own[places.clamp(max=drawn - 1)] for name, own in targets.items()}
        targets["weights"] = targets["weights"] * (places < drawn)
    return (
        batch
        | targets
        | {
            "token_ids": pad(batch["token_ids"], (0, tokens), value=-1),
            "token_features": pad(batch["token_features"], (0, 0, 0, tokens)),
            "number_tokens": pad(batch["number_tokens"], (0, numbers), value=-1),
            "number_features": pad(batch["number_features"], (0, 0, 0, numbers)),
            "relations": pad(batch["relations"], (0, 0, 0, numbers, 0, numbers)),
            "option_kinds": pad(batch["option_kinds"], (0, options), value=-1),
            "option_numbers": pad(batch["option_numbers"], (0, options), value=-1),
            "option_is_zero": pad(batch["option_is_zero"], (0, options)),
            "equals": pad(targets["equals"], (0, options)),
        }
    )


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
