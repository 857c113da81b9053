"""Named queries. rules/finance/measures.toml holds ours, and a user's formulas.toml adds more."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from finreason.core.errors import InputError
from finreason.core.text import MEGABYTE, read_text
from finreason.rules.finance import concepts as concept_table
from finreason.rules.queries.checker import check
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.tree import Query, QueryError

TABLE = concept_table.TABLE.with_name("measures.toml")
UNITS = ("money", "%", "times", "days")


@dataclass(frozen=True)
class Measure:
    name: str
    names: tuple[str, ...]  # none for a concept's identity, which serves where it is not printed
    formula: Query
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
            _check(measures[name], measures)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {error}") from error
    return measures


def _measure(name: str, row: Any) -> Measure:
    if not isinstance(row, dict) or not isinstance(text := row.get("formula"), str):
        raise ValueError(f'[{name}] needs a line such as formula = "net_income / revenue".')
    is_concept = name in concept_table.concepts()
    names = row.get("names", [] if is_concept else [name.replace("_", " ")])
    unit = row.get("unit", "money")
    if not isinstance(names, list) or not all(isinstance(own, str) for own in names):
        raise ValueError(f'[{name}] needs its names as a list, such as names = ["net margin"].')
    if unit not in UNITS or row.keys() - {"names", "formula", "unit"}:
        raise ValueError(f"[{name}] takes names, a formula, and a unit of: {', '.join(UNITS)}.")
    try:
        return Measure(name, tuple(names), parse_query(text), text, unit)
    except QueryError as error:
        raise ValueError(f"[{name}] has a formula that cannot be read. {error}") from error


def _check(measure: Measure, measures: Mapping[str, Measure]) -> None:
    try:
        check(measure.formula, measures)
    except QueryError as error:
        raise ValueError(f"[{measure.name}] has a formula that cannot be used. {error}") from error
