"""Teaches the rule records. Its score is the certificate's own test, never the loss."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor

from finreason.models.metarule.config import MetaRuleRecipe
from finreason.models.metarule.transformer import ByteTransformer, encode
from finreason.rules.arithmetic.records import Record

GOAL_MARGIN = 2.0
_WEAK_SHARE = 0.5


def held_out_windows(records: Sequence[Record], share: float, seed: int) -> set[str]:
    """That share of each family, rounded down."""
    random = Random(seed)
    families: dict[str, list[str]] = {}
    for record in records:
        families.setdefault(record.family, []).append(record.window)
    return {
        window
        for windows in families.values()
        for window in random.sample(windows, int(share * len(windows)))
    }


class RuleObjective:
    def __init__(self, records: Sequence[Record], recipe: MetaRuleRecipe, seed: int) -> None:
        self._recipe, self._seed = recipe, seed
        self._encoded = encode((record.window, record.output) for record in records)
        self._weights = torch.ones(len(records))
        self._margins: Tensor | None = None

    def plan_epoch(self, model: ByteTransformer, epoch: int) -> list[list[int]]:
        """Records drawn by weight, with part of each batch kept for those still weak."""
        if self._margins is None and epoch:  # training was resumed
            self.evaluate(model)
        weak = self._weights
        if self._margins is not None:
            weak = weak * torch.where(self._margins < GOAL_MARGIN, 1, 1e-3)
        size = self._recipe.training.batch_size
        weak_count = int(size * _WEAK_SHARE)
        generator = torch.Generator().manual_seed(hash((self._seed, epoch)))
        draws = [
            weights.expand(self._recipe.epoch_steps, -1).multinomial(
                count, replacement=True, generator=generator
            )
            for weights, count in ((self._weights, size - weak_count), (weak, weak_count))
        ]
        return torch.cat(draws, 1).tolist()

    def collate(self, indices: list[int]) -> dict[str, Tensor]:
        return {name: rows[indices] for name, rows in self._encoded.items()}

    def evaluate(self, model: ByteTransformer) -> float:
        """The share of the windows that are right with room to spare."""
        self._margins = model.margins(**self._encoded)
        return (self._margins >= GOAL_MARGIN).sum().item() / len(self._margins)
