"""Beam search: a module's likeliest programs. With a width of 1 it is the paper's greedy decoding.

A row is one unfinished program, and `memory.members` says which question each row belongs to.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import one_hot

from finreason.core.errors import FinreasonError
from finreason.models.rmmanr.decoder import IMPOSSIBLE, Decoder
from finreason.models.rmmanr.memory import Encoded
from finreason.models.rmmanr.symbols import EOF, MAX_STEPS

_MARGIN = 4.0  # in log probability: a row this far behind its question's best row is dropped


class Written(NamedTuple):
    symbols: list[list[int]]  # (MAX_STEPS, 3), padded with EOF
    log_probability: float


def search(module: Decoder, encoded: Encoded, width: int) -> list[list[Written]]:
    """At least one program for each question, the likeliest first."""
    beam = _Beam(module, encoded, width)
    memory = beam.memory
    for step in range(MAX_STEPS):
        beam.extend(module.operator_probabilities(memory, step), step, 0)
        memory.operator = beam.symbols[:, step, 0]
        beam.finish(memory.operator == EOF)
        if not len(memory.members):
            break
        memory.e = module.operators[memory.operator]
        for side in (0, 1):
            g, probabilities = module.operand_probabilities(memory, side)
            if side == 1:  # a table operator has no second operand to choose
                repeated = one_hot(beam.symbols[:, step, 1], probabilities.shape[1])
                probabilities = torch.where(
                    memory.on_row[:, None], (1 - repeated) * IMPOSSIBLE, probabilities
                )
            g = g[beam.extend(probabilities, step, side + 1)]
            memory.choose(beam.symbols[:, step, side + 1], encoded)
        if step < MAX_STEPS - 1:
            memory.write(step, g)
    beam.finish(torch.ones_like(memory.members, dtype=torch.bool))
    return [sorted(own, key=lambda written: -written.log_probability) for own in beam.finished]


class _Beam:
    def __init__(self, module: Decoder, encoded: Encoded, width: int) -> None:
        questions = len(encoded.h)
        self.memory, self.width = module.new_memory(encoded), width
        self.symbols = self.memory.members.new_full((questions, MAX_STEPS, 3), EOF)
        self.totals = torch.zeros(questions, device=encoded.h.device)
        self.finished: list[list[Written]] = [[] for _ in range(questions)]

    def extend(self, probabilities: Tensor, step: int, place: int) -> Tensor:
        """Keep each question's best continuations, and say which row each one continues."""
        if probabilities.isnan().any():
            raise FinreasonError("RMMANR's training has diverged. Lower --learning-rate.")
        scores, symbols = (self.totals[:, None] + probabilities).topk(self.width)
        scores, symbols = scores.flatten(), symbols.flatten()
        owners = self.memory.members.repeat_interleave(self.width)
        order = scores.argsort(descending=True, stable=True)
        order = order[owners[order].argsort(stable=True)]
        first = torch.searchsorted(owners[order], owners[order])  # of the same question
        rank = torch.arange(len(order), device=order.device) - first
        kept = order[(rank < self.width) & (scores[order] >= scores[order[first]] - _MARGIN)]
        self._keep(rows := kept // self.width)
        self.totals, self.symbols[:, step, place] = scores[kept], symbols[kept]
        return rows

    def finish(self, is_done: Tensor) -> None:
        done = (own[is_done].tolist() for own in (self.memory.members, self.symbols, self.totals))
        for member, symbols, total in zip(*done, strict=True):
            self.finished[member].append(Written(symbols, total))
        self._keep((~is_done).nonzero()[:, 0])

    def _keep(self, rows: Tensor) -> None:
        self.memory.keep(rows)
        self.symbols, self.totals = self.symbols[rows], self.totals[rows]
