"""Named measures, as formulas over concepts. measures.toml is the table, with its fields."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from finreason.core.periods import Period
from finreason.rules.finance.wording import Words

DAYS = "days"

_FUNCTIONS = ("average", "prior", "optional")
_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


class Term(NamedTuple):
    """Something to find in a filing: a concept or a measure, a line by its words, or both."""

    text: str
    name: str | None = None
    words: Words = frozenset()  # all of them
    qualifiers: Words = frozenset()  # those beyond the name, such as a segment's
    period: Period | None = None  # if not the question's own


class Number(NamedTuple):
    literal: str


class Binary(NamedTuple):
    symbol: str  # + - * / or
    left: "Formula"
    right: "Formula"


class Call(NamedTuple):
    function: str
    argument: "Formula"


Formula = Term | Number | Binary | Call


@dataclass(frozen=True)
class Measure:
    name: str
    names: tuple[str, ...]
    formula: Formula
    text: str
    unit: str


def for_planner(measures: Mapping[str, Any]) -> dict[str, Measure]:
    """Those of the named queries that are plain formulas."""
    plain = {}
    for name, own in measures.items():
        with suppress(SyntaxError):
            formula = _formula(ast.parse(own.text.strip(), mode="eval").body)
            plain[name] = Measure(name, own.names, formula, own.text, own.unit)
    return plain


def _formula(node: ast.expr) -> Formula:
    match node:
        case ast.Name(name):
            return Term(name.replace("_", " "), name)
        case ast.Constant(int() | float() as number):
            return Number(str(number))
        case ast.UnaryOp(ast.USub(), operand):
            return Binary("*", _formula(operand), Number("-1"))
        case ast.BinOp(left, symbol, right) if type(symbol) in _SYMBOLS:
            return Binary(_SYMBOLS[type(symbol)], _formula(left), _formula(right))
        case ast.BoolOp(ast.Or(), [first, *others]):
            rest = others[0] if len(others) == 1 else ast.BoolOp(ast.Or(), others)
            return Binary("or", _formula(first), _formula(rest))
        case ast.Call(ast.Name(function), [argument], []) if function in _FUNCTIONS:
            return Call(function, _formula(argument))
    raise SyntaxError


def terms_of(formula: Formula) -> Iterator[Term]:
    match formula:
        case Term():
            yield formula
        case Binary(_, left, right):
            yield from terms_of(left)
            yield from terms_of(right)
        case Call(_, argument):
            yield from terms_of(argument)


def formula_text(formula: Formula, is_inner: bool = False) -> str:
    match formula:
        case Binary(symbol, left, right):
            is_chain = isinstance(left, Binary) and {symbol, left.symbol} <= {"+", "-"}
            text = f"{formula_text(left, not is_chain)} {symbol} {formula_text(right, True)}"
            return f"({text})" if is_inner else text
        case Call(function, argument):
            return f"{function}({formula_text(argument)})"
        case Number(literal):
            return literal
    return formula.text
