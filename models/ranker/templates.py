"""Templates: programs whose page numbers are abstracted into slots."""

import math
from functools import cache, cached_property
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from finreason.core.numbers import literal_value
from finreason.models.drafts import Argument, Draft, DraftStep, canonical, mentions_in
from finreason.rules.programs.language import (
    CONSTANTS,
    OPERATORS,
    TABLE_OPERATORS,
    operand_literal,
    referenced_step,
)

MAX_SLOTS = 6

_INVERTING = ("subtract", "divide", "greater")
_CONSTANT_GROUPS = (
    ("const_1",),
    ("const_m1",),
    ("const_100",),
    ("const_1000",),
    ("const_1000000", "const_1000000000"),
    tuple(f"const_{n}" for n in range(2, 11)),
)


class Template:
    """`shape` is a draft whose mentions are slot numbers.

    Slot 0 raises the result and slot 1 lowers it wherever that can be, so what is learned about
    a numerator or a later year carries over between templates.
    """

    def __init__(self, shape: Draft) -> None:
        self.shape = shape
        self.slots = len(mentions_in(shape))
        self.on_rows = any(step.operator in TABLE_OPERATORS for step in shape)
        operators = [step.operator for step in shape]
        texts = [argument.text for step in shape for argument in (step.left, step.right)]
        constants = [
            (step.operator, literal_value(operand_literal(step.right.text)))
            for step in shape
            if step.right.text in CONSTANTS
        ]
        self.divisor = next((n for op, n in constants if op == "divide" and 1 < n <= 10), 0)
        self.power_of_ten = sum(
            math.log10(n) * {"multiply": 1, "divide": -1}.get(op, 0)
            for op, n in constants
            if n > 100
        )
        self.features = (
            self.slots,
            len(shape),
            OPERATORS.index(operators[-1]),
            sum(argument.mention is not None for s in shape for argument in (s.left, s.right)),
            *map(operators.count, OPERATORS[:4]),
            *(sum(map(texts.count, group)) for group in _CONSTANT_GROUPS),
        )

    def filled(self, arguments: list[Argument]) -> Draft:
        return _replaced(self.shape, dict(enumerate(arguments)))

    @cached_property
    def _symmetries(self) -> list[tuple[int, ...]]:
        orders = permutations(range(self.slots))
        return [order for order in orders if _renumbered(self.shape, order) == self.shape]

    @cache  # noqa: B019 (templates live as long as the process)
    def assignments(self, choices: int) -> NDArray[np.intp]:
        """Every way to give the slots different choices, but for ways that mean the same."""
        distinct = [
            picks
            for picks in permutations(range(choices), self.slots)
            if all(picks <= tuple(picks[slot] for slot in order) for order in self._symmetries)
        ]
        return np.array(distinct, np.intp).reshape(-1, self.slots)


def abstracted(draft: Draft) -> tuple[Template, list[int]] | None:
    """A draft's template and the mention in each slot; None if it has no slots or too many."""
    constants = {
        argument.mention: Argument("const_100")
        for step in draft
        for argument in (step.left, step.right)
        if argument.mention is not None and argument.text in ("100", "const_100")
    }
    draft = canonical(_replaced(draft, constants))
    mentions = mentions_in(draft)
    kinds = {step.operator in TABLE_OPERATORS for step in draft if mentions_in((step,))}
    if not 1 <= len(mentions) <= MAX_SLOTS or len(kinds) > 1:
        return None
    slots = {mention: Argument("", slot) for slot, mention in enumerate(mentions)}
    template, order = _standard_form(_replaced(draft, slots))
    return template, [mentions[order.index(slot)] for slot in range(len(mentions))]


@cache
def _standard_form(shape: Draft) -> tuple[Template, tuple[int, ...]]:
    def preference(order: tuple[int, ...]) -> tuple[Any, ...]:
        renumbered = _renumbered(shape, order)
        raises = _raising_slots(renumbered)
        return not raises[0], raises.get(1, False), repr(renumbered)

    order = min(permutations(range(len(mentions_in(shape)))), key=preference)
    return template_of(_renumbered(shape, order)), order


@cache
def template_of(shape: Draft) -> Template:
    return Template(shape)


def _raising_slots(shape: Draft) -> dict[int, bool]:
    """Whether each slot, where it first appears, is on the side that raises the result."""
    raises: dict[int, bool] = {}

    def visit(step: DraftStep, upward: bool) -> None:
        sides = (step.left, upward), (step.right, upward != (step.operator in _INVERTING))
        for argument, direction in sides:
            if argument.mention is not None:
                raises.setdefault(argument.mention, direction)
            elif (index := referenced_step(argument.text)) is not None:
                visit(shape[index], direction)

    visit(shape[-1], True)
    return raises


def _renumbered(shape: Draft, order: tuple[int, ...]) -> Draft:
    return canonical(_replaced(shape, {old: Argument("", new) for old, new in enumerate(order)}))


def _replaced(draft: Draft, arguments: dict[int, Argument]) -> Draft:
    def swap(argument: Argument) -> Argument:
        return argument if argument.mention is None else arguments.get(argument.mention, argument)

    return tuple(DraftStep(operator, swap(left), swap(right)) for operator, left, right in draft)
