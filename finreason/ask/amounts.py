"""Arithmetic on cited figures. It builds a program, and keeps track of its unit."""

import math
import re
from dataclasses import dataclass, replace
from decimal import Decimal

from finreason.ask.calculation import Leaf, Node, Operation, to_program
from finreason.ask.fact_index import Cited, MissingError
from finreason.ask.timing import span_of
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES
from finreason.core.units import SCALE_NAMES, Unit, currency_symbol
from finreason.rules.programs.language import ProgramError
from finreason.rules.programs.solver import ProgramSolver

_OPERATORS = {
    **{"+": "add", "-": "subtract", "*": "multiply", "/": "divide"},
    **{"^": "exp", ">": "greater"},
}


@dataclass(frozen=True)
class Amount:
    node: Node
    unit: str = ""  # as a ReportFact's
    scale: float = 1
    cited: tuple[Cited, ...] = ()

    @classmethod
    def of(cls, cited: Cited) -> "Amount":
        fact = cited.fact
        number = fact.value * 100 if fact.unit == PERCENT else fact.value / fact.scale
        literal = f"{Decimal(f'{number:.14g}'):f}"
        if zeros := re.search(
            rf"{re.escape(literal.lstrip('-'))}(\.?0+)(?!\d)", fact.printed.replace(",", "")
        ):
            literal += zeros[1] if ("." in literal) != ("." in zeros[1]) else ""  # as printed
        literal += "%" * (fact.unit == PERCENT)
        return cls(Leaf(literal), fact.unit, fact.scale, (cited,))

    @classmethod
    def constant(cls, literal: object) -> "Amount":
        return cls(Leaf(str(literal)))

    @property
    def currency(self) -> str:
        return self.unit[:3] if self.unit[:3].isupper() else ""

    @property
    def is_pure(self) -> bool:
        return self.unit in ("", PERCENT) and self.scale == 1

    @property
    def is_ratio(self) -> bool:
        return self.is_pure and any(own.fact.unit for own in self.cited)

    @property
    def shown_unit(self) -> Unit:
        if self.unit == PERCENT:
            return Unit(scale="%")
        return Unit(currency_symbol(self.currency), SCALE_NAMES.get(self.scale, ""))

    @property
    def value(self) -> float:
        """In full and unrounded; not a number if the program has no value."""
        try:
            return float(ProgramSolver({}).result(to_program(self.node)[0])) * self.scale
        except ProgramError:
            return math.nan

    def in_scale(self, scale: float) -> "Amount":
        if scale == self.scale:
            return self
        operator = "multiply" if scale < self.scale else "divide"
        factor = max(scale, self.scale) / min(scale, self.scale)
        return replace(
            self, node=Operation(operator, self.node, Leaf(f"{factor:.0f}")), scale=scale
        )

    def as_percent(self) -> "Amount":
        return replace(self, unit=PERCENT) if self.is_pure else self


def combine(symbol: str, left: Amount, right: Amount) -> Amount:
    """Unlike scales are made alike first."""
    if left.currency and right.currency and left.currency != right.currency:
        raise MissingError(f"One figure is in {left.currency} and another in {right.currency}.")
    is_alike = symbol in ("+", "-", ">")
    if is_alike and PERCENT in (left.unit, right.unit) and not (left.is_pure and right.is_pure):
        raise MissingError("One figure is a percentage and another an amount.")
    if is_alike and (left.is_ratio or right.is_ratio) and (left.currency or right.currency):
        raise MissingError("One figure is a ratio and another an amount.")
    if (
        symbol in ("-", "/")
        and left.cited
        and left.node == right.node
        and _is_one_line(left, right)
    ):
        raise MissingError(f'Both sides of the formula came to "{left.cited[0].fact.label}".')
    if symbol == "/" and left.is_ratio and right.currency and len(left.cited) > 1:
        raise MissingError("The formula divides a ratio by an amount.")
    if is_alike or (symbol == "/" and not right.is_pure):
        scale = min(left.scale, right.scale)
        left, right = left.in_scale(scale), right.in_scale(scale)
    node = Operation(_OPERATORS[symbol], left.node, right.node)
    cited = tuple(dict.fromkeys(left.cited + right.cited))
    if symbol in ("+", "-"):
        return Amount(node, left.unit or right.unit, left.scale, cited)
    if symbol == "*":
        unit = right.unit if left.is_pure and not right.is_pure else left.unit
        return Amount(node, unit, left.scale * right.scale, cited)
    if symbol == "/" and left.currency and not right.unit and right.cited and not right.is_ratio:
        return Amount(node, left.unit, left.scale, cited).in_scale(1)  # so much a head
    if symbol == "/" and right.is_pure:
        return Amount(node, "" if right.unit == left.unit else left.unit, left.scale, cited)
    is_per_share = symbol == "/" and right.unit == SHARES and left.currency
    return Amount(node, f"{left.currency} {PER_SHARE}" if is_per_share else "", 1, cited)


def _is_one_line(left: Amount, right: Amount) -> bool:
    return bool(right.cited) and span_of(left.cited[0].fact) == span_of(right.cited[0].fact)
