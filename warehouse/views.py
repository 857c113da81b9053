"""The SQL that turns Parquet files into views: `stored.TABLE` for each schema, then sql/ on top."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from finreason.warehouse.schemas.columns import SQL_TYPES
from finreason.warehouse.schemas.tables import SCHEMAS

_SQL_FOLDER = Path(__file__).with_name("sql")

CONFIG: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
}
"""DuckDB must neither download code nor take a Python variable for a table."""

Source = Callable[[str], str]
"""Gives the SELECT that reads a stored table."""


@dataclass(frozen=True)
class Definition:
    """A view or a macro. Its file is named after it."""

    name: str
    sql: str
    is_view: bool

    @property
    def summary(self) -> str:
        """The comment that the file begins with."""
        lines = re.findall(r"^-- ?(.*)", re.split(r"\n(?!--)", self.sql)[0], re.MULTILINE)
        return " ".join(lines)


@cache
def definitions() -> dict[str, Definition]:
    return {
        path.stem: Definition(path.stem, path.read_text("utf-8"), path.parent.name == "views")
        for path in sorted(_SQL_FOLDER.glob("*/*.sql"))
    }


def create_statements(source: Source, needed_by: str | None = None) -> list[str]:
    """Create every view and macro, or only those that a query needs, each after what it uses."""
    names = list(definitions()) if needed_by is None else _names_in(needed_by)
    chosen = [definitions()[name] for name in _with_dependencies(names)]
    mentions = " ".join([needed_by or "", *(definition.sql for definition in chosen)])
    # A query binds its views itself. Only a listing of them needs their columns beforehand.
    options = "" if needed_by is None else "WITH (defer_binding)"

    def view(name: str, sql: str) -> str:
        return f"CREATE OR REPLACE VIEW {name} {options} AS\n{sql}"

    return [
        "CREATE SCHEMA IF NOT EXISTS stored",
        *(
            view(f"stored.{table}", source(table))
            for table in SCHEMAS
            if f"stored.{table}" in mentions
        ),
        *(view(own.name, own.sql) if own.is_view else own.sql for own in chosen),
    ]


def _names_in(sql: str) -> list[str]:
    code = re.sub(r"^\s*--.*|stored\.\w+", "", sql.lower(), flags=re.MULTILINE)
    return sorted(set(re.findall(r"\w+", code)) & definitions().keys())


@cache
def _uses(name: str) -> list[str]:
    return [other for other in _names_in(definitions()[name].sql) if other != name]


def _with_dependencies(names: Iterable[str]) -> list[str]:
    ordered = (each for name in names for each in (*_with_dependencies(_uses(name)), name))
    return list(dict.fromkeys(ordered))


def select_parquet(table: str, patterns: Iterable[str]) -> str:
    """Read files by the declared schema, so that a column added since is null in older ones."""
    types = {field.name: SQL_TYPES[field.type] for field in SCHEMAS[table]}
    files = ", ".join(map(literal, patterns))
    if not files:
        nulls = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in types.items())
        return f"SELECT {nulls} WHERE false"
    schema = ", ".join(
        f"'{name}': {{name: '{name}', type: '{kind}', default_value: NULL}}"
        for name, kind in types.items()
    )
    return (
        f"SELECT * FROM read_parquet([{files}], schema=MAP {{{schema}}}, hive_partitioning=false)"
    )


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
