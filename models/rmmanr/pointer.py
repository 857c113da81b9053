"""Our addition to the operand generator: what an operand is, and how it stands to the last one."""

import torch
from torch import Tensor, nn

from finreason.models.retriever.relations import RELATIONS
from finreason.models.rmmanr.memory import Encoded, Memory
from finreason.models.rmmanr.symbols import FIRST_OPTION

_HIDDEN = 96


class PointerRelations(nn.Module):
    """A small network whose output is added to each operand's logit."""

    def __init__(self, width: int, number_features: int) -> None:
        super().__init__()
        self.fixed = nn.Parameter(torch.randn(FIRST_OPTION, _HIDDEN) * 0.1)
        self.option = nn.Linear(number_features + width, _HIDDEN)
        self.relation = nn.Linear(RELATIONS + 2, _HIDDEN, bias=False)
        self.state = nn.Linear(2 * width, 2 * _HIDDEN)

    def describe(self, encoded: Encoded) -> Tensor:
        """(B, operands, hidden): the part that is the same at every step."""
        options = self.option(torch.cat([encoded.option_features, encoded.option_embeddings], -1))
        return torch.cat([self.fixed.expand(len(options), -1, -1), options], 1)

    def forward(self, memory: Memory, g: Tensor, operator: Tensor) -> Tensor:
        shift, weights = self.state(torch.cat([g, operator], -1))[:, None].chunk(2, -1)
        hidden = (memory.described + self.relation(memory.history()) + shift).relu()
        logits: Tensor = (hidden * weights).sum(-1) / _HIDDEN**0.25
        return logits
