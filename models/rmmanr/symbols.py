"""The decoders' symbols, and the translation between them and programs.

An operand is a constant, a memory cell `#n`, or one of an input's options, numbered in that order.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from finreason.core.numbers import literal_value
from finreason.models.drafts import NO_ARGUMENT, Argument, Draft, DraftStep
from finreason.models.rmmanr.inputs import ROW, Input
from finreason.rules.programs.language import (
    CONSTANTS,
    OPERATORS,
    TABLE_OPERATORS,
    operand_literal,
    referenced_step,
)

MAX_STEPS = 6
EOF = len(OPERATORS)
FIXED_OPERANDS = (*CONSTANTS, *(f"#{step}" for step in range(MAX_STEPS - 1)))
FIRST_CELL, FIRST_OPTION = len(CONSTANTS), len(FIXED_OPERANDS)


class Target(NamedTuple):
    """A program as symbols."""

    symbols: NDArray[np.int64]  # (steps, 3): operator, left, right
    equals: NDArray[np.bool_]  # (steps, 2, operands): every operand with the right value


def to_target(draft: Draft, source: Input) -> Target | None:
    """None if the program is too long, or uses something that the input lacks."""
    if len(draft) > MAX_STEPS:
        return None
    arguments = [*map(Argument, FIXED_OPERANDS), *(option.argument for option in source.options)]
    is_row = [False] * FIRST_OPTION + [option.kind == ROW for option in source.options]
    meanings = [_meaning(argument, row) for argument, row in zip(arguments, is_row, strict=True)]
    symbols = np.zeros((len(draft), 3), np.int64)
    equals = np.zeros((len(draft), 2, len(arguments)), bool)
    for index, (operator, left, right) in enumerate(draft):
        symbols[index, 0] = OPERATORS.index(operator)
        on_row = operator in TABLE_OPERATORS
        for side, argument in enumerate((left, left if on_row else right)):
            wanted = _meaning(argument, on_row)
            matches = [at for at, meaning in enumerate(meanings) if meaning == wanted]
            if not matches:
                return None
            equals[index, side, matches] = True
            exact = [at for at in matches if arguments[at].mention == argument.mention]
            symbols[index, side + 1] = (exact or matches)[0]
    return Target(symbols, equals)


def _meaning(argument: Argument, is_row: bool) -> tuple[bool, str | float]:
    if is_row or referenced_step(argument.text) is not None:
        return is_row, argument.text
    return False, literal_value(operand_literal(argument.text))


def to_draft(symbols: list[list[int]], source: Input) -> Draft:
    def argument(symbol: int) -> Argument:
        if symbol < FIRST_OPTION:
            return Argument(FIXED_OPERANDS[symbol])
        return source.options[symbol - FIRST_OPTION].argument

    steps = []
    for operator, left, right in symbols:
        if operator == EOF:
            break
        on_row = OPERATORS[operator] in TABLE_OPERATORS
        second = NO_ARGUMENT if on_row else argument(right)
        steps.append(DraftStep(OPERATORS[operator], argument(left), second))
    return tuple(steps)
