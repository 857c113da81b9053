"""The RM and MA modules: each writes a program, an operator and then its operands, until EOF.

One loop serves to score a given program and to write the likeliest, so both obey the same masks,
and only well-formed programs have any probability.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot, pad

from finreason.models.rmmanr.config import RmmanrConfig
from finreason.models.rmmanr.inputs import ROW
from finreason.models.rmmanr.parts import Generator, MultiHeadReasoning, Reasoning, Recall
from finreason.models.rmmanr.pointer import PointerRelations
from finreason.models.rmmanr.symbols import EOF, FIRST_CELL, FIRST_OPTION, MAX_STEPS
from finreason.rules.programs.language import OPERATORS, TABLE_OPERATORS

_FIRST_TABLE_OPERATOR = OPERATORS.index(TABLE_OPERATORS[0])
_DIVIDE, _GREATER = OPERATORS.index("divide"), OPERATORS.index("greater")
_IMPOSSIBLE = -1e4


class Encoded(NamedTuple):
    """B questions of T tokens, N numbers and O options, at width W."""

    h: Tensor  # (B, T, W)
    is_token: Tensor  # (B, T)
    is_question: Tensor  # (B, T)
    option_embeddings: Tensor  # (B, O, W): a number's embedding is its h_i
    option_features: Tensor  # (B, O, features)
    option_kinds: Tensor  # (B, O); -1 is padding
    option_numbers: Tensor  # (B, O)
    option_is_zero: Tensor  # (B, O)
    relations: Tensor  # (B, N, O, RELATIONS)


class Decoded(NamedTuple):
    symbols: Tensor  # (B, steps, 3)
    log_probability: Tensor  # (B,)

    @property
    def steps(self) -> Tensor:
        return (self.symbols[..., 0] != EOF).sum(1)


class MemoryRegister:
    """The operands' embeddings. That of `#n` is masked until step n's output replaces it."""

    def __init__(self, constants: Tensor, encoded: Encoded) -> None:
        batch, _, width = encoded.h.shape
        cells = constants.new_zeros(batch, FIRST_OPTION - FIRST_CELL, width)
        self.embeddings = torch.cat(
            [constants.expand(batch, -1, -1), cells, encoded.option_embeddings], 1
        )
        kinds = encoded.option_kinds
        self.is_row = pad(kinds == ROW, (FIRST_OPTION, 0))
        self.is_zero = pad(encoded.option_is_zero, (FIRST_OPTION, 0))
        self.is_value = pad((kinds >= 0) & (kinds != ROW), (FIRST_OPTION, 0))
        self.is_value[:, :FIRST_CELL] = True

    def write(self, step: int, output: Tensor) -> None:
        cell = torch.arange(self.is_value.shape[1], device=output.device) == FIRST_CELL + step
        self.embeddings = torch.where(cell[:, None], output[:, None], self.embeddings)
        self.is_value = self.is_value | cell

    def allowed(self, operator: Tensor, side: int) -> Tensor:
        values = self.is_value & ~(self.is_zero & ((operator == _DIVIDE) & (side == 1))[:, None])
        return torch.where(_is_table_operator(operator)[:, None], self.is_row, values)


class _History:
    """What has been chosen so far, as the pointer's relations need it."""

    def __init__(self, encoded: Encoded, operands: int) -> None:
        self._encoded = encoded
        self._used = encoded.h.new_zeros(len(encoded.h), operands)
        self._last = torch.zeros_like(self._used)
        self._relations = torch.zeros_like(encoded.relations[:, 0])

    def record(self, operand: Tensor) -> None:
        self._last = one_hot(operand, self._used.shape[1]).to(self._used)
        self._used = self._used + self._last
        each = torch.arange(len(operand), device=operand.device)
        number = self._encoded.option_numbers[each, (operand - FIRST_OPTION).clamp(min=0)]
        on_page = (operand >= FIRST_OPTION)[:, None, None]
        self._relations = torch.where(
            on_page, self._encoded.relations[each, number], self._relations
        )

    def features(self) -> Tensor:
        own = torch.stack([self._used.clamp(max=2), self._last], -1)
        return torch.cat([pad(self._relations, (0, 0, FIRST_OPTION, 0)), own], -1)


class Decoder(nn.Module):
    """What the two modules share. Operators and operands have their own weights and one state."""

    def __init__(
        self,
        config: RmmanrConfig,
        number_features: int,
        reasoning: dict[str, nn.Module],
        recall: dict[str, nn.Module],
        operators_see_facts: bool,
    ) -> None:
        super().__init__()
        width = config.width
        self.reasoning, self.recall = nn.ModuleDict(reasoning), nn.ModuleDict(recall)
        self.generator = nn.ModuleDict({role: Generator(width) for role in reasoning})
        self.operators = nn.Parameter(torch.randn(EOF + 1, width))
        self.constants = nn.Parameter(torch.randn(FIRST_CELL, width))
        self.start = nn.Parameter(torch.randn(width))
        self.dropout = nn.Dropout(config.dropout)
        relate = config.additions.pointer_relations
        self.pointer = PointerRelations(width, number_features) if relate else None
        self._gru_layers, self._operators_see_facts = config.gru_layers, operators_see_facts

    def forward(
        self, encoded: Encoded, symbols: Tensor | None = None, equals: Tensor | None = None
    ) -> Decoded:
        """Score the programs in `symbols`, or without them write the greedy ones."""
        h, each = encoded.h, torch.arange(len(encoded.h), device=encoded.h.device)
        memory = MemoryRegister(self.constants, encoded)
        history = _History(encoded, memory.is_value.shape[1])
        described = self.pointer and self.pointer.describe(
            encoded.option_features, encoded.option_embeddings
        )
        operator_mask = encoded.is_token if self._operators_see_facts else encoded.is_question
        e, state = self.start.expand(len(h), -1), [torch.zeros_like(h[:, 0])] * self._gru_layers
        total, written = h.new_zeros(len(h), dtype=torch.float32), []
        operator: Tensor | None = None
        for step in range(MAX_STEPS):
            g, state = self._guide("operators", e, h, operator_mask, state)
            logits = self.generator["operators"](g, self.operators)
            chances = _log_softmax(logits, _allowed_operators(operator, memory.is_row.any(1)))
            operator = chances.argmax(1) if symbols is None else symbols[:, step, 0]
            total = total + chances[each, operator]
            if bool((operator == EOF).all()):
                break
            e, chosen = self.operators[operator], [operator]
            for side in (0, 1):
                g, state = self._guide("operands", e, h, encoded.is_token, state)
                logits = self.generator["operands"](g, memory.embeddings)
                if self.pointer:
                    logits = logits + self.pointer(
                        described, history.features(), g, self.operators[operator]
                    )
                chances = _log_softmax(logits, memory.allowed(operator, side))
                if symbols is None or equals is None:
                    best, operand = chances.max(1)
                else:  # any mention of the right value will do
                    best = chances.masked_fill(~equals[:, step, side], _IMPOSSIBLE).logsumexp(1)
                    operand = symbols[:, step, side + 1]
                if side == 1:  # a table operator's second operand is always `none`
                    operand = torch.where(_is_table_operator(operator), chosen[1], operand)
                total = total + best * (
                    (operator < _FIRST_TABLE_OPERATOR) | ((operator != EOF) & (side == 0))
                )
                e = memory.embeddings[each, operand]
                history.record(operand)
                chosen.append(operand)
            written.append(torch.stack(chosen, 1))
            if step < MAX_STEPS - 1:
                memory.write(step, g)
        return Decoded(torch.stack(written, 1), total)

    def _guide(
        self, role: str, e: Tensor, h: Tensor, mask: Tensor, state: list[Tensor]
    ) -> tuple[Tensor, list[Tensor]]:
        state = self.reasoning[role](e, h, mask, state)
        g = self.recall[role](state[-1], h, mask) if role in self.recall else state[-1]
        return self.dropout(g), state


_ROLES = ("operators", "operands")


class RecallModule(Decoder):
    """RM. Its operators attend to the question alone. Without any recall it is the baseline."""

    def __init__(self, config: RmmanrConfig, number_features: int) -> None:
        width, residual = config.width, config.additions.residual_recall
        super().__init__(
            config,
            number_features,
            {role: Reasoning(width, config.gru_layers) for role in _ROLES},
            {role: Recall(width, residual) for role in _ROLES if config.recall in (role, "both")},
            operators_see_facts=False,
        )


class MultiHeadModule(Decoder):
    """MA. It attends to all of h, and has no recall."""

    def __init__(self, config: RmmanrConfig, number_features: int) -> None:
        shape = config.width, config.gru_layers, config.heads
        reasoning: dict[str, nn.Module] = {role: MultiHeadReasoning(*shape) for role in _ROLES}
        super().__init__(config, number_features, reasoning, {}, operators_see_facts=True)


def _is_table_operator(operator: Tensor) -> Tensor:
    return (operator >= _FIRST_TABLE_OPERATOR) & (operator != EOF)


def _allowed_operators(previous: Tensor | None, has_rows: Tensor) -> Tensor:
    symbols = torch.arange(EOF + 1, device=has_rows.device)
    allowed = has_rows[:, None] | ~_is_table_operator(symbols)
    if previous is None:
        return allowed & (symbols != EOF)
    must_end = (previous == EOF) | (previous == _GREATER)  # nothing can use a yes or no
    return torch.where(must_end[:, None], symbols == EOF, allowed)


def _log_softmax(logits: Tensor, allowed: Tensor) -> Tensor:
    return logits.float().masked_fill(~allowed, _IMPOSSIBLE).log_softmax(1)
