"""Named measures, as formulas over concepts. measures.toml is the table, with its fields."""

import ast
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from finreason.core.errors import InputError
from finreason.core.periods import Period
from finreason.core.text import MEGABYTE, read_text
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import Words

TABLE = Path(__file__).with_suffix(".toml")
UNITS = ("money", "%", "times", "days")
DAYS = "days"

_FUNCTIONS = ("average", "prior", "optional")
_SYMBOLS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_LONGEST_FORMULA = 1_000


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


@cache
def standard_measures() -> Mapping[str, Measure]:
    return _read(TABLE, {})


def measures_with(path: Path) -> Mapping[str, Measure]:
    """A user's file adds measures, and replaces any of ours that has the same name."""
    return _read(path, standard_measures())


def _read(path: Path, earlier: Mapping[str, Measure]) -> dict[str, Measure]:
    try:
        rows = tomllib.loads(read_text(path, MEGABYTE))
        measures = {**earlier, **{name: _measure(name, row) for name, row in rows.items()}}
        for name in rows:
            _check_names(measures[name], measures)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error
    return measures


def _measure(name: str, row: Any) -> Measure:
    if not isinstance(row, dict) or not isinstance(text := row.get("formula"), str):
        raise ValueError(f'[{name}] needs a line such as formula = "net_income / revenue".')
    names = row.get("names", [] if name in concepts() else [name.replace("_", " ")])
    unit = row.get("unit", "money")
    if not isinstance(names, list) or not all(isinstance(own, str) for own in names):
        raise ValueError(f'[{name}] needs its names as a list, such as names = ["net margin"].')
    if unit not in UNITS or row.keys() - {"names", "formula", "unit"}:
        raise ValueError(f"[{name}] takes names, a formula, and a unit of: {', '.join(UNITS)}.")
    try:
        formula = _formula(ast.parse(text.strip()[: _LONGEST_FORMULA + 1], mode="eval").body)
    except SyntaxError:
        formula = None
    if formula is None or len(text) > _LONGEST_FORMULA:
        raise ValueError(f"[{name}] has a formula that cannot be read: {text[:80]!r}.")
    return Measure(name, tuple(names), formula, text, unit)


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


def _check_names(measure: Measure, measures: Mapping[str, Measure]) -> None:
    for term in terms_of(measure.formula):
        if term.name not in measures and term.name not in concepts() and term.name != DAYS:
            raise ValueError(
                f"[{measure.name}] uses {term.name}, which is no concept or measure. "
                "`finreason formulas --concepts` lists them."
            )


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
