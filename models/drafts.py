"""A program together with where on the page each of its operands was found."""

from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from finreason.core.example import Answer, Gold
from finreason.core.page import Table
from finreason.models.retriever.features import PageReading
from finreason.models.retriever.labels import locate_operands
from finreason.rules.programs.language import (
    TABLE_OPERATORS,
    Program,
    ProgramError,
    Step,
    parse_program,
    referenced_step,
)
from finreason.rules.programs.prediction import PageOperand
from finreason.rules.programs.solver import ProgramSolver, Rows

RowReader = Callable[[Table], Rows]


class Argument(NamedTuple):
    text: str
    mention: int | None = None  # for a row's name, any number in that row


class DraftStep(NamedTuple):
    operator: str
    left: Argument
    right: Argument


Draft = tuple[DraftStep, ...]


class Proposal(NamedTuple):
    """A system's answer to one question."""

    draft: Draft
    belief: float  # its own probability for the draft's answer, before calibration
    facts_read: tuple[str, ...]
    facts_cut: tuple[str, ...] = ()


NO_ARGUMENT = Argument("none")
_LONGEST_REORDERED = 10  # steps; unfolding shared results doubles the work with each


def spelled(literal: str) -> str:
    """FinQA mostly writes a page's 100, the base of a stock index, as the constant."""
    return "const_100" if literal in ("100", "100.0", "100.00") else literal


def program_of(draft: Draft) -> Program:
    return tuple(Step(operator, left.text, right.text) for operator, left, right in draft)


def mentions_in(draft: Draft) -> list[int]:
    found = (argument.mention for step in draft for argument in (step.left, step.right))
    return [mention for mention in dict.fromkeys(found) if mention is not None]


def answer_of(draft: Draft, rows: Rows) -> Answer | None:
    try:
        return ProgramSolver(rows).solve(program_of(draft))
    except ProgramError:
        return None


def operands_of(draft: Draft, reading: PageReading) -> tuple[PageOperand, ...]:
    operands = []
    for step in draft:
        for text, mention in (step.left, step.right):
            if mention is None:
                continue
            quantities = [reading.mentions[mention].quantity]
            if step.operator in TABLE_OPERATORS:
                fact = reading.facts[reading.places["fact"][mention]]
                quantities = [quantity for quantity in fact.quantities if quantity.is_cell]
            operands.append(PageOperand(text, tuple(quantities)))
    return tuple(dict.fromkeys(operands))


def usable_rows(reading: PageReading, rows: Rows) -> list[Argument]:
    """The rows that a table operator may name. Of two with one name, the last is meant."""
    table, found = reading.question.page.table, {}
    for mention, row in enumerate(reading.places["row"].tolist()):
        if row >= 0 and rows.get(table[row][0]):
            found[table[row][0]] = mention
    return [Argument(name, mention) for name, mention in found.items()]


def gold_draft(reading: PageReading, gold: Gold) -> Draft:
    located = locate_operands(reading, gold)
    return tuple(
        DraftStep(operator, Argument(left, located.get(left)), Argument(right, located.get(right)))
        for operator, left, right in parse_program(gold.program)
    )


def canonical(draft: Draft) -> Draft:
    """The same calculation without unused steps, and with sums and products in one order:
    earlier results, then the page's numbers as they are read, then constants."""
    steps: dict[DraftStep, Argument] = {}

    def emit(step: DraftStep) -> Argument:
        return steps.setdefault(step, Argument(f"#{len(steps)}"))

    def source(argument: Argument) -> DraftStep | None:
        index = referenced_step(argument.text)
        return None if index is None else draft[index]

    def members(argument: Argument, operator: str) -> list[Argument]:
        step = source(argument)
        if step is None or step.operator != operator:
            return [argument]
        return members(step.left, operator) + members(step.right, operator)

    def rewrite(step: DraftStep) -> Argument:
        if step.operator in TABLE_OPERATORS:
            return emit(step._replace(right=NO_ARGUMENT))
        if step.operator not in ("add", "multiply"):
            return emit(DraftStep(step.operator, value(step.left), value(step.right)))
        parts = chain(members(step.left, step.operator), members(step.right, step.operator))
        result, *rest = sorted(map(value, parts), key=_order)
        for part in rest:
            result = emit(DraftStep(step.operator, result, part))
        return result

    def value(argument: Argument) -> Argument:
        step = source(argument)
        return argument if step is None else rewrite(step)

    if len(draft) > _LONGEST_REORDERED:
        return draft
    rewrite(draft[-1])
    return tuple(steps)


def _order(argument: Argument) -> tuple[int, int, str]:
    if argument.mention is not None:
        return 1, argument.mention, ""
    return 0 if argument.text.startswith("#") else 2, 0, argument.text
