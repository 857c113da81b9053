"""Our addition to the input: how each number stands to the other likely operands.

A decoder picks the first operand before it has seen the second. With this, a number already knows
that it is the later of two years, or the total of the other.
"""

import torch
from torch import Tensor, nn

from finreason.models.retriever.relations import RELATIONS

_NEIGHBOURS = 6
_HIDDEN = 96
_SCORE_WEIGHT = 1.5
_LEFT_OUT = -1e4


class Neighbours(nn.Module):
    def __init__(self, number_features: int, width: int) -> None:
        super().__init__()
        self.number = nn.Linear(number_features, 2 * _HIDDEN)
        self.relation = nn.Linear(RELATIONS, _HIDDEN)
        self.attention = nn.Linear(_HIDDEN, 1)
        self.summary = nn.Linear(_HIDDEN, width)

    def forward(
        self, numbers: Tensor, relations: Tensor, scores: Tensor, is_number: Tensor
    ) -> Tensor:
        """(B, N, W). `scores` are the retriever's, and choose the K neighbours."""
        count = numbers.shape[1]
        best, chosen = scores.masked_fill(~is_number, _LEFT_OUT).topk(min(count, _NEIGHBOURS))
        own, other = self.number(numbers).chunk(2, -1)
        pairs = self.relation(relations.take_along_dim(chosen[:, None, :, None], 2))  # (B, N, K, .)
        pairs = pairs + own[:, :, None] + other.take_along_dim(chosen[..., None], 1)[:, None]
        pairs = pairs.relu()
        is_itself = chosen[:, None] == torch.arange(count, device=chosen.device)[:, None]
        logits = self.attention(pairs)[..., 0] + best[:, None] * _SCORE_WEIGHT
        # Above padding, so that a lone number attends to itself.
        weights = logits.masked_fill(is_itself, _LEFT_OUT / 10).softmax(-1)
        summary: Tensor = self.summary((weights[..., None] * pairs).sum(2))
        return summary
