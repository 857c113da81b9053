"""What a decoder keeps for each question while it writes: the memory register, and its history.

The register is ELASTIC's. The masks beyond `#n`, and the history, are ours.
"""

from dataclasses import dataclass, fields
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot, pad

from finreason.models.rmmanr.inputs import ROW
from finreason.models.rmmanr.symbols import EOF, FIRST_CELL, FIRST_OPTION
from finreason.rules.programs.language import OPERATORS, TABLE_OPERATORS

_FIRST_TABLE_OPERATOR = OPERATORS.index(TABLE_OPERATORS[0])
_DIVIDE, _GREATER = OPERATORS.index("divide"), OPERATORS.index("greater")


class Encoded(NamedTuple):
    """B questions of T tokens, N numbers and O options, at width W."""

    h: Tensor  # (B, T, W)
    is_token: Tensor  # (B, T)
    is_question: Tensor  # (B, T)
    option_embeddings: Tensor  # (B, O, W): a number's embedding is its h_i, plus that of its kind
    option_features: Tensor  # (B, O, features)
    option_kinds: Tensor  # (B, O); -1 is padding
    option_numbers: Tensor  # (B, O)
    option_is_zero: Tensor  # (B, O)
    relations: Tensor  # (B, N, O, RELATIONS)

    def of(self, members: list[int]) -> "Encoded":
        return Encoded(*(part[members] for part in self))


@dataclass
class Memory:
    """Each tensor has a row for each program that is still being written.

    `operands` is the memory register: the embedding of `#n` is masked until step n is done, and
    is then the decoder's output at that step.
    """

    members: Tensor  # places in the batch
    h: Tensor
    is_token: Tensor
    is_question: Tensor
    e: Tensor  # the previous symbol's embedding
    state: Tensor  # (B, GRU layers, W)
    operator: Tensor  # the latest
    operands: Tensor  # (B, operands, W)
    is_value: Tensor  # (B, operands)
    is_row: Tensor
    is_zero: Tensor
    uses: Tensor  # how often each operand has been chosen
    is_latest: Tensor
    described: Tensor  # each operand, as the pointer's relations see it
    relations: Tensor  # (B, O, RELATIONS): to the number last chosen

    @classmethod
    def new(
        cls, encoded: Encoded, start: Tensor, constants: Tensor, described: Tensor, gru_layers: int
    ) -> "Memory":
        h, kinds = encoded.h, encoded.option_kinds
        batch, _, width = h.shape
        fixed = pad(constants, (0, 0, 0, FIRST_OPTION - FIRST_CELL)).expand(batch, -1, -1)
        is_value = pad((kinds >= 0) & (kinds != ROW), (FIRST_OPTION, 0))
        is_value[:, :FIRST_CELL] = True
        return cls(
            members=torch.arange(batch, device=h.device),
            h=h,
            is_token=encoded.is_token,
            is_question=encoded.is_question,
            e=start.expand(batch, -1),
            state=h.new_zeros(batch, gru_layers, width),
            operator=kinds.new_full((batch,), EOF),
            operands=torch.cat([fixed, encoded.option_embeddings], 1),
            is_value=is_value,
            is_row=pad(kinds == ROW, (FIRST_OPTION, 0)),
            is_zero=pad(encoded.option_is_zero, (FIRST_OPTION, 0)),
            uses=torch.zeros_like(is_value, dtype=torch.float32),
            is_latest=torch.zeros_like(is_value, dtype=torch.float32),
            described=described,
            relations=torch.zeros_like(encoded.relations[:, 0]),
        )

    def drop_finished(self) -> None:
        """Most programs are short, so this halves a decoder's work."""
        going = (self.operator != EOF).nonzero()[:, 0]
        if len(going) < len(self.members):
            self.keep(going)

    def keep(self, rows: Tensor) -> None:
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name).index_select(0, rows))

    @property
    def on_row(self) -> Tensor:
        return self.operator >= _FIRST_TABLE_OPERATOR

    def allowed_operators(self, step: int) -> Tensor:
        symbols = torch.arange(EOF + 1, device=self.h.device)
        allowed = (symbols < _FIRST_TABLE_OPERATOR) | self.is_row.any(1, keepdim=True)
        allowed = allowed & (self.operator != _GREATER)[:, None]  # nothing can use a yes or no
        return torch.where(symbols == EOF, step > 0, allowed)

    def allowed_operands(self, side: int) -> Tensor:
        is_divisor = (self.operator == _DIVIDE) & (side == 1)
        values = self.is_value & ~(self.is_zero & is_divisor[:, None])
        return torch.where(self.on_row[:, None], self.is_row, values)

    def history(self) -> Tensor:
        """(B, operands, RELATIONS + 2): how each operand stands to those already chosen."""
        own = torch.stack([self.uses.clamp(max=2), self.is_latest], -1)
        return torch.cat([pad(self.relations, (0, 0, FIRST_OPTION, 0)), own], -1)

    def choose(self, operand: Tensor, encoded: Encoded) -> None:
        self.e = self.operands.take_along_dim(operand[:, None, None], 1)[:, 0]
        self.is_latest = one_hot(operand, self.uses.shape[1]).float()
        self.uses = self.uses + self.is_latest
        number = encoded.option_numbers[self.members, (operand - FIRST_OPTION).clamp(min=0)]
        on_page = (operand >= FIRST_OPTION)[:, None, None]
        self.relations = torch.where(
            on_page, encoded.relations[self.members, number], self.relations
        )

    def write(self, step: int, output: Tensor) -> None:
        cell = torch.arange(self.is_value.shape[1], device=output.device) == FIRST_CELL + step
        self.operands = self.operands + cell[:, None] * output[:, None]
        self.is_value = self.is_value | cell
