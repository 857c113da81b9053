"""Reads a language model's formula over fact ids. It is parsed, never run as code."""

import ast
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial, reduce

from finreason.ask.amounts import Amount, combine
from finreason.ask.fact_index import Cited, MissingError
from finreason.core.numbers import find_numbers, literal_value, looks_like_year

MAX_CHARACTERS = 400
COUNTS = frozenset({*range(1, 11), 12, 360, 365})  # of periods, months and days

_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "^"}
_SPELLINGS = str.maketrans({"^": "**", "\u00d7": "*", "÷": "/", "\u2212": "-"})
_NAMED = re.compile(r"^(?!f\d+ *=)[a-z_ ]*= *")


def read_formula(text: str, facts: Mapping[str, Cited], question: str) -> Amount:
    """Raises MissingError for anything but ids, counts and the question's own numbers."""
    literals = [own.literal for own in find_numbers(question) if not looks_like_year(own.literal)]
    reader = _Reader(facts, frozenset(map(literal_value, literals)))
    source = _NAMED.sub("", text.lower()).partition("=")[0].translate(_SPELLINGS).strip()
    try:
        if len(source) > MAX_CHARACTERS:
            raise ValueError("it is too long")
        amount = reader.read(ast.parse(source, mode="eval").body)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise MissingError(
            f"The model's reply, {text[:80]!r}, is not a formula over the filing's facts."
        ) from None
    if not amount.cited:
        raise MissingError(f"The model's formula, {text[:80]!r}, uses no fact of the filing.")
    return amount


@dataclass(frozen=True)
class _Reader:
    facts: Mapping[str, Cited]
    given: frozenset[float]  # by the question

    def read(self, node: ast.expr) -> Amount:
        match node:
            case ast.Name(name):
                return self._fact(name)
            case ast.Constant(int() | float() as number) if not isinstance(number, bool):
                return self._constant(number)
            case ast.UnaryOp(ast.USub(), operand):
                return _negated(self.read(operand))
            case ast.BinOp(fraction, ast.Mult(), ast.Constant(100)) | ast.BinOp(
                ast.Constant(100), ast.Mult(), fraction
            ) if (amount := self.read(fraction)).is_pure:
                return amount.as_percent()
            case ast.BinOp(left, operator, right) if type(operator) in _SYMBOLS:
                return self._combined(_SYMBOLS[type(operator)], self.read(left), self.read(right))
            case ast.Compare(larger, [ast.Gt()], [smaller]) | ast.Compare(
                smaller, [ast.Lt()], [larger]
            ):
                return self._combined(">", self.read(larger), self.read(smaller))
            case ast.Call(ast.Name(name), [_, *_] as arguments, []):
                return self._called(name, list(map(self.read, arguments)))
        raise ValueError(f"{type(node).__name__} is not part of a formula")

    def _fact(self, name: str) -> Amount:
        if name not in self.facts:
            raise MissingError(f"The model named {name[:40]!r}, which is not a fact it was given.")
        return Amount.of(self.facts[name])

    def _constant(self, number: float) -> Amount:
        if number not in COUNTS and not self._is_given(number):
            raise MissingError(f"The model wrote {number}, which is not the id of a fact.")
        return Amount.constant(number)

    def _is_given(self, number: float) -> bool:
        return number < 1e100 and any(math.isclose(number, own) for own in self.given)

    def _combined(self, symbol: str, left: Amount, right: Amount) -> Amount:
        """A count may scale a figure, but must not stand for one, nor build one with another."""
        counts = [own for own in (left, right) if not own.cited and not self._is_given(own.value)]
        is_added = symbol in "+->" and counts and not (left.is_pure and right.is_pure)
        if is_added or (len(counts) == 2 and (symbol, left.value) != ("/", 1)):
            raise MissingError("The model's formula has a figure that is not a fact of the filing.")
        return combine(symbol, left, right)

    def _called(self, name: str, terms: list[Amount]) -> Amount:
        match name, terms:
            case "percent", [amount]:
                return amount.as_percent()
            case "abs", [amount]:
                return _negated(amount) if amount.value < 0 else amount
            case "sum", _:
                return reduce(partial(self._combined, "+"), terms)
            case "average" | "avg" | "mean", _:
                return combine("/", self._called("sum", terms), Amount.constant(len(terms)))
        raise ValueError(f"{name} is not a function of a formula")


def _negated(amount: Amount) -> Amount:
    return combine("*", amount, Amount.constant(-1))
