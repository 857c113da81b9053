"""The RM and MA modules: each writes a program, an operator and then its operands, until EOF.

Scoring a given program here and searching for the likeliest (search.py) obey the same masks, so
only well-formed programs have any probability.

Unlike the paper: every step has two operands, a program has at most six steps, and the loss credits
every mention of the right value. The GRUs have one layer, or ELASTIC's four in the `paper` profile.
"""

import torch
from torch import Tensor, nn

from finreason.models.rmmanr.config import RmmanrConfig
from finreason.models.rmmanr.memory import Encoded, Memory
from finreason.models.rmmanr.parts import Generator, MultiHeadReasoning, Reasoning, Recall
from finreason.models.rmmanr.pointer import PointerRelations
from finreason.models.rmmanr.symbols import EOF, FIRST_CELL, MAX_STEPS

IMPOSSIBLE = -1e4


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

    def forward(self, encoded: Encoded, symbols: Tensor, equals: Tensor) -> Tensor:
        """(B,): the log probability of the programs in `symbols`."""
        memory = self.new_memory(encoded)
        total = torch.zeros_like(memory.members, dtype=torch.float32)
        for step in range(min(MAX_STEPS, symbols.shape[1])):
            probabilities = self.operator_probabilities(memory, step)
            is_writing = (memory.operator != EOF) | (step == 0)
            memory.operator = symbols[memory.members, step, 0]
            score = probabilities.gather(1, memory.operator[:, None])[:, 0]
            total = total.index_add(0, memory.members, score * is_writing)
            if symbols.is_cpu:  # a GPU would wait to learn the new shapes, so it works on all
                memory.drop_finished()
            all_ended = step + 1 == symbols.shape[1] < MAX_STEPS  # the last row holds only EOF
            if all_ended or not len(members := memory.members):
                break
            memory.e = self.operators[memory.operator]
            for side in (0, 1):
                g, probabilities = self.operand_probabilities(memory, side)
                # Any mention of the right value will do.
                score = probabilities.masked_fill(
                    ~equals[members, step, side], IMPOSSIBLE
                ).logsumexp(1)
                # A table operator's second operand is always `none`.
                counts = ~memory.on_row if side else memory.operator != EOF
                total = total.index_add(0, members, score * counts)
                memory.choose(symbols[members, step, side + 1], encoded)
            if step < MAX_STEPS - 1:
                memory.write(step, g)
        return total

    def new_memory(self, encoded: Encoded) -> Memory:
        described = self.pointer.describe(encoded) if self.pointer else encoded.option_kinds
        return Memory.new(encoded, self.start, self.constants, described, self._gru_layers)

    def operator_probabilities(self, memory: Memory, step: int) -> Tensor:
        mask = memory.is_token if self._operators_see_facts else memory.is_question
        logits = self.generator["operators"](self._guide("operators", memory, mask), self.operators)
        return _log_softmax(logits, memory.allowed_operators(step))

    def operand_probabilities(self, memory: Memory, side: int) -> tuple[Tensor, Tensor]:
        g = self._guide("operands", memory, memory.is_token)
        logits = self.generator["operands"](g, memory.operands)
        if self.pointer:
            logits = logits + self.pointer(memory, g, self.operators[memory.operator])
        return g, _log_softmax(logits, memory.allowed_operands(side))

    def _guide(self, role: str, memory: Memory, mask: Tensor) -> Tensor:
        """Advance the state by a symbol, and give g, or g_final where there is recall."""
        memory.state = self.reasoning[role](memory.e, memory.h, mask, memory.state)
        g = memory.state[:, -1]
        guidance: Tensor = self.dropout(
            self.recall[role](g, memory.h, mask) if role in self.recall else g
        )
        return guidance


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


def _log_softmax(logits: Tensor, allowed: Tensor) -> Tensor:
    return logits.float().masked_fill(~allowed, IMPOSSIBLE).log_softmax(1)
