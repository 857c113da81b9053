"""Runs a user's own SQL, once its parse tree shows that it can only read.

The kind of statement is not enough: a SELECT can hold a COPY in a WITH clause, or call a table
function that writes a log or runs more SQL. So only what is known to read is let through.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

import duckdb

from finreason.core.errors import InputError
from finreason.warehouse.catalogue import catalogue_path, refresh_catalogue
from finreason.warehouse.reader import Result, is_about_storage, read
from finreason.warehouse.views import CONFIG, definitions

_READING_NODES = {"SELECT_NODE", "SET_OPERATION_NODE", "RECURSIVE_CTE_NODE", "CTE_NODE"}
_READING_FUNCTIONS = re.compile(
    r"unnest|range|generate_series|repeat|glob|json_each|json_tree|query_table|pragma_table_info"
    r"|read_(csv|json|ndjson|parquet|text|blob)\w*|parquet_\w+"
    r"|duckdb_(columns|functions|schemas|settings|tables|views)"
)
_LISTS_VIEWS = re.compile(r"\b(show|information_schema|duckdb_|pg_|sqlite_|describe\W*$)", re.I)


def run_query(sql: str, consume: Callable[[duckdb.DuckDBPyConnection], Result]) -> Result:
    """Hand the result to `consume`, which may be called again if a compaction intervenes."""
    _check_only_reads(sql)
    if catalogue_path().parent.exists():
        refresh_catalogue()  # the home folder may have been moved

    def work(connection: duckdb.DuckDBPyConnection) -> Result:
        try:
            return consume(connection.execute(sql))
        except duckdb.CatalogException as error:
            raise InputError(_explain(error)) from error
        except duckdb.Error as error:
            if is_about_storage(error):
                raise
            raise InputError(str(error)) from error

    return read(work, needed_by=None if _LISTS_VIEWS.search(sql) else sql)


def _explain(error: duckdb.CatalogException) -> str:
    # DuckDB's own suggestion knows only the views that the query named.
    first_line = str(error).partition("\n")[0]
    if "Table with name" not in first_line:
        return str(error)
    views = (name for name, definition in definitions().items() if definition.is_view)
    return f"{first_line} The views are: {', '.join(views)}."


def _check_only_reads(sql: str) -> None:
    tree = _parse(sql)
    if tree.get("error_type") == "parser":
        raise InputError(f"The query is not valid SQL: {tree['error_message']}")
    if tree["error"]:
        raise _refusal("this statement")
    if len(tree["statements"]) != 1:
        raise InputError("Give one query, such as: SELECT * FROM latest_leaderboard")
    for node in _nodes(tree):
        kind = str(node.get("type"))
        if kind.endswith("_NODE") and kind not in _READING_NODES:
            raise _refusal(kind.partition("_")[0])
        if kind == "TABLE_FUNCTION":
            name = node["function"].get("function_name", "").lower()
            if not _READING_FUNCTIONS.fullmatch(name) and name not in definitions():
                raise _refusal(f"{name}()")


def _refusal(what: str) -> InputError:
    return InputError(
        f"Queries can only read, so {what} is refused. Use SELECT, DESCRIBE, SUMMARIZE, SHOW, or "
        f"PIVOT with an IN list. To keep tables of your own, open {catalogue_path()} in DuckDB."
    )


def _parse(sql: str) -> dict[str, Any]:
    try:
        sql.encode()
        with duckdb.connect(config=CONFIG) as connection:
            [(tree,)] = connection.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()
        return json.loads(tree)
    except UnicodeEncodeError as error:
        raise InputError("The query is not valid UTF-8.") from error
    except RecursionError as error:
        raise InputError("The query is nested too deeply. Split it into WITH steps.") from error


def _nodes(tree: object) -> Iterator[dict[str, Any]]:
    pending = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, dict):
            yield node
            pending.extend(node.values())
        elif isinstance(node, list):
            pending.extend(node)
