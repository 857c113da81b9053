"""Arithmetic on cited figures. It builds a program, and keeps track of its unit."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, reduce

from finreason.ask.calculation import Leaf, Node, Operation, to_program
from finreason.ask.executing.fact_index import Cited
from finreason.ask.executing.failures import MissingError
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES
from finreason.core.units import SCALE_NAMES, Unit, currency_symbol
from finreason.rules.programs.language import MAX_STEPS, ProgramError
from finreason.rules.programs.solver import ProgramSolver

_OPERATORS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "^": "exp"}
_TIE = 1e-9
_MOST_LEAVES = 4 * MAX_STEPS
_FEWEST_DAYS = 28  # a rate times so many is days, or a number of percent, and no longer a rate


@dataclass(frozen=True)
class CitedLeaf(Leaf):
    cited: Cited | None = None


@dataclass(frozen=True)
class Amount:
    """A figure, or a comparison of two."""

    node: Node
    unit: str = ""  # as a ReportFact's
    scale: float = 1
    cited: tuple[Cited, ...] = ()
    months: int | None = None  # that a flow covers; 0 for a balance; None if it is neither
    is_ratio: bool = False
    addends: tuple[Cited, ...] = ()  # the figures of which it is the plain sum
    leaves: int = 1

    @classmethod
    def of(cls, cited: Cited) -> "Amount":
        fact = cited.fact
        is_rate = fact.unit == PERCENT
        literal = _digits(fact.value * 100 if is_rate else fact.value / fact.scale)
        if zeros := re.search(
            rf"{re.escape(literal.lstrip('-'))}(\.?0+)(?!\d)", fact.printed.replace(",", "")
        ):
            literal += zeros[1] if ("." in literal) != ("." in zeros[1]) else ""  # as printed
        leaf = CitedLeaf(literal + "%" * is_rate, cited=cited)
        months = None if is_rate else fact.months
        return cls(
            leaf, fact.unit, 1 if is_rate else fact.scale, (cited,), months, is_rate, (cited,)
        )

    @classmethod
    def constant(cls, literal: object) -> "Amount":
        digits, is_rate = str(literal).removesuffix("%"), str(literal).endswith("%")
        leaf = Leaf(f"{Decimal(digits):f}" + "%" * is_rate)
        return cls(leaf, PERCENT if is_rate else "", is_ratio=is_rate)

    @property
    def currency(self) -> str:
        return self.unit[:3] if self.unit[:3].isupper() else ""

    @property
    def is_pure(self) -> bool:
        return self.unit in ("", PERCENT) and self.scale == 1

    @property
    def is_per_share(self) -> bool:
        return PER_SHARE in self.unit

    @property
    def is_condition(self) -> bool:
        return isinstance(self.node, Operation) and self.node.operator == "greater"

    @property
    def kind(self) -> str:
        if self.is_condition:
            return "yes or no"
        if self.is_ratio:
            return "percent" if self.unit == PERCENT else "ratio"
        return "per share" if self.is_per_share else "money" if self.currency else "number"

    @property
    def shown_unit(self) -> Unit:
        if self.unit == PERCENT:
            return Unit(scale="%")
        return Unit(currency_symbol(self.currency), SCALE_NAMES.get(self.scale, ""))

    @cached_property
    def value(self) -> float:
        """In full, by floats, for choices and checks. A condition that holds is 1."""
        try:
            value = float(ProgramSolver({}).result(to_program(self.node))) * self.scale
        except ProgramError:
            value = math.nan
        if not math.isfinite(value):
            reason = "The calculation has no value: it divides by zero, or is too large."
            raise MissingError(reason, "not meaningful")
        return value

    def in_scale(self, scale: float) -> "Amount":
        if scale == self.scale:
            return self
        if not self.cited:
            return replace(self, node=Leaf(_digits(self.value / scale)), scale=scale)
        operator = "multiply" if scale < self.scale else "divide"
        factor = Leaf(_digits(max(scale, self.scale) / min(scale, self.scale)))
        return replace(self, node=Operation(operator, self.node, factor), scale=scale)

    def as_percent(self) -> "Amount":
        return replace(self, unit=PERCENT, is_ratio=True) if self.is_pure else self

    def negated(self) -> "Amount":
        if isinstance(self.node, Leaf) and not self.cited and self.node.text[0] != "-":
            return replace(self, node=Leaf(f"-{self.node.text}"))
        return replace(self, node=Operation("multiply", self.node, Leaf("-1")), addends=())


def _digits(number: float) -> str:
    return f"{Decimal(f'{number:.14g}'):f}"


def combine(symbol: str, left: Amount, right: Amount) -> Amount:
    """One of `+ - * / ^`. Raises MissingError where the two kinds do not go together."""
    if left.currency and right.currency and left.currency != right.currency:
        reason = f"One figure is in {left.currency} and another in {right.currency}."
        raise MissingError(reason, "type")
    if left.leaves + right.leaves > _MOST_LEAVES:
        raise MissingError("The calculation has too many parts.", "type")
    if symbol in "+-":
        left, right = alike(left, right)
        months = {own.months for own in (left, right) if own.cited}
        return replace(
            _joined(symbol, left, right),
            unit=left.unit or right.unit,
            scale=left.scale,
            months=months.pop() if len(months) == 1 else None,
            is_ratio=left.is_ratio or right.is_ratio,
            addends=left.addends + (right.addends if symbol == "+" else ()),
        )
    if symbol == "^":
        if not right.is_pure or not left.is_pure:
            raise MissingError("Only a ratio or a plain number has a power.", "type")
        return replace(_joined(symbol, left, right), is_ratio=left.is_ratio)
    return _product(left, right) if symbol == "*" else _quotient(left, right)


def total_of(amounts: Sequence[Amount]) -> Amount:
    return reduce(lambda left, right: combine("+", left, right), amounts)


def mean_of(amounts: Sequence[Amount]) -> Amount:
    total = total_of(amounts)
    return replace(combine("/", total, Amount.constant(len(amounts))), months=total.months)


def compare(symbol: str, left: Amount, right: Amount) -> Amount:
    """Programs have only `greater`, so a tie sets the difference against a small margin."""
    combine("-", left, right)  # refuses what cannot be compared
    for figure, number in ((left, right), (right, left)):
        size = abs(number.value) if figure.cited and not (number.cited or number.unit) else 0
        is_unscaled = figure.currency and 0 < size < figure.scale / 100
        if is_unscaled or (figure.unit == PERCENT and size >= 2):
            raise MissingError(f"Say what {size:g} is in, such as percent or millions.", "type")
    larger, smaller = alike(left, right)[:: 1 if ">" in symbol else -1]
    is_tie = math.isclose(larger.value, smaller.value, rel_tol=1e-12, abs_tol=1e-14)
    if is_tie and ("=" in symbol or larger.value != smaller.value):
        larger = combine("-", larger, smaller)
        smaller = Amount.constant(_digits(-_TIE if "=" in symbol else _TIE))
    node = Operation("greater", larger.node, smaller.node)
    return Amount(node, cited=tuple(dict.fromkeys(left.cited + right.cited)))


def alike(left: Amount, right: Amount) -> tuple[Amount, Amount]:
    """The two in one scale, if they can be added or compared."""
    for one, other in ((left, right), (right, left)):
        if one.is_ratio and not other.is_pure:
            kind = "percentage" if one.unit == PERCENT else "ratio"
            raise MissingError(f"One figure is a {kind} and another an amount.", "type")
        if one.currency and other.unit == SHARES:
            raise MissingError("One figure is money and another a number of shares.", "type")
        if one.is_per_share and other.scale > 1:
            raise MissingError("One figure is per share and another is not.", "type")
    scale = min((own.scale for own in (left, right) if own.cited), default=1)
    return left.in_scale(scale), right.in_scale(scale)


def _joined(symbol: str, left: Amount, right: Amount) -> Amount:
    node = Operation(_OPERATORS[symbol], left.node, right.node)
    cited = tuple(dict.fromkeys(left.cited + right.cited))
    return Amount(node, cited=cited, leaves=left.leaves + right.leaves)


def _product(left: Amount, right: Amount) -> Amount:
    if all(own.currency and own.scale > 1 for own in (left, right)):
        raise MissingError("The formula multiplies two amounts of money.", "type")
    product = _joined("*", left, right)
    main, other = sorted(
        (left, right), key=lambda own: (not own.currency, own.is_pure, not own.cited, own.is_ratio)
    )
    unit, is_ratio = main.unit, main.is_ratio and (other.is_ratio or not other.cited)
    if main.is_pure and not (is_ratio and (other.cited or abs(other.value) < _FEWEST_DAYS)):
        unit = ""
    if main.is_per_share and other.cited and not other.is_ratio:
        unit = main.currency
    months = main.months if other.is_ratio else None
    scale = left.scale * right.scale
    product = replace(product, unit=unit, scale=scale, months=months, is_ratio=is_ratio)
    return product if scale in SCALE_NAMES else product.in_scale(max(left.scale, right.scale))


def _quotient(left: Amount, right: Amount) -> Amount:
    is_of_money = left.is_pure and any(own.fact.unit.isupper() for own in left.cited)  # as days are
    if ((left.is_ratio and left.cited) or is_of_money) and right.currency:
        raise MissingError("The formula divides a ratio by an amount.", "type")
    if left.is_per_share and right.unit == SHARES:
        raise MissingError("The figure is already per share.", "type")
    if right.is_ratio or not right.cited:
        if not right.cited and left.currency and abs(right.value) >= 1e6:  # a sum of money
            return replace(_joined("/", *alike(left, right)), is_ratio=True)
        unit = "" if right.unit == left.unit else left.unit
        is_ratio = left.is_ratio or (right.is_ratio and not left.cited)
        return replace(_joined("/", left, right), unit=unit, scale=left.scale, is_ratio=is_ratio)
    scale = min(left.scale, right.scale)
    quotient = _joined("/", left.in_scale(scale), right.in_scale(scale))
    if left.currency and right.unit == SHARES:
        return replace(quotient, unit=f"{left.currency} {PER_SHARE}")
    if left.currency and not right.currency and not _is_unstated_money(right):
        return replace(quotient, unit=left.currency)  # so much a head
    if right.is_per_share and not left.is_per_share and left.cited:
        return replace(quotient, unit=SHARES)
    return replace(quotient, is_ratio=True)


def _is_unstated_money(amount: Amount) -> bool:
    return all(own.fact.statement and not own.fact.unit for own in amount.cited)
