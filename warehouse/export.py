"""Query results as CSV and JSON, written a batch at a time."""

import json
import math
from collections.abc import Iterable, Iterator
from datetime import date, time
from decimal import Decimal
from typing import TextIO

from duckdb import DuckDBPyConnection

from finreason.core import spreadsheets


def write_csv(result: DuckDBPyConnection, out: TextIO) -> None:
    spreadsheets.write_csv(out, [[column[0] for column in result.description]])
    spreadsheets.write_csv(out, (map(_number_or_text, row) for row in _rows(result)))


def write_json(result: DuckDBPyConnection, out: TextIO) -> None:
    names = _distinct(column[0] for column in result.description)
    out.write("[")
    for index, row in enumerate(_rows(result)):
        out.write(",\n " if index else "")
        out.write(json.dumps(plain(dict(zip(names, row, strict=True)))))
    out.write("]\n")


def plain(value: object) -> object:
    """A value from DuckDB in JSON's types. JSON has no NaN or infinity, so they become null."""
    match value:
        case None | bool() | int() | str():
            return value
        case float() | Decimal():
            return float(value) if math.isfinite(value) else None
        case date() | time():
            return value.isoformat()
        case dict():
            return {str(key): plain(item) for key, item in value.items()}
        case list() | tuple():
            return [plain(item) for item in value]
    return str(value)


def _rows(result: DuckDBPyConnection) -> Iterator[tuple[object, ...]]:
    while batch := result.fetchmany(10_000):
        yield from batch


def _number_or_text(value: object) -> object:
    if value is None or type(value) in (int, float, Decimal):
        return value
    value = plain(value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _distinct(names: Iterable[str]) -> list[str]:
    """A join can repeat a column's name, and an object cannot."""
    chosen: list[str] = []
    for name in names:
        candidate, repeat = name, 0
        while candidate in chosen:
            repeat += 1
            candidate = f"{name}_{repeat}"
        chosen.append(candidate)
    return chosen
