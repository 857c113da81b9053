"""Queries. Each builds its views in memory over the files of one moment, and takes no lock."""

import glob
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import duckdb

from finreason.core.errors import FinreasonError
from finreason.warehouse import layout
from finreason.warehouse.integrity import DamageError, VerifiedParts, verify
from finreason.warehouse.views import CONFIG, create_statements, literal, select_parquet

Result = TypeVar("Result")
Parameters = Sequence[object] | Mapping[str, object]

_MISTAKES_IN_SQL = (duckdb.ParserException, duckdb.CatalogException, duckdb.BinderException)

# A forked child must not use its parent's connections, whose threads it lacks.
_idle_by_process: dict[int, list[tuple[duckdb.DuckDBPyConnection, TemporaryDirectory[str]]]] = {}


def fetch(sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
    """The rows of one of finreason's own queries."""
    return read(lambda connection: as_dicts(connection.execute(sql, parameters)), needed_by=sql)


def already_done(input_hash: str) -> bool:
    sql = "SELECT 1 FROM runs WHERE status = 'completed' AND input_hash = ?"
    return bool(fetch(sql, [input_hash]))


def as_dicts(result: duckdb.DuckDBPyConnection) -> list[dict[str, Any]]:
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def read(
    work: Callable[[duckdb.DuckDBPyConnection], Result], needed_by: str | None = None
) -> Result:
    """Call `work` with a connection to the views; again, if a compaction took its files away."""
    while True:
        contents = layout.list_contents()
        try:
            with connect(contents, needed_by) as connection:
                return work(connection)
        except DamageError:
            if layout.list_contents().snapshot == contents.snapshot:
                raise
        except (duckdb.Error, FileNotFoundError) as error:
            is_current = layout.list_contents().snapshot == contents.snapshot
            if is_current and not isinstance(error, _MISTAKES_IN_SQL):
                verify(contents)  # a damaged part can cause any error, and may not be named in it
            if not is_about_storage(error):
                raise
            if is_current:
                raise FinreasonError(f"The warehouse cannot be read. {error}") from error


def is_about_storage(error: Exception) -> bool:
    """DuckDB has no one exception for a damaged or missing file, but it names the file."""
    return re.search(r"/(recent|compacted)/\d{10}\b", str(error)) is not None


@contextmanager
def connect(
    contents: layout.Contents, needed_by: str | None = None
) -> Iterator[duckdb.DuckDBPyConnection]:
    parts = VerifiedParts(contents)

    def source(table: str) -> str:
        return select_parquet(table, (glob.escape(str(path)) for path in parts.of(table)))

    statements = create_statements(source, needed_by)
    parts.remember()
    with _in_transaction() as connection:
        connection.execute(";\n".join(statements))
        try:
            yield connection
        except RuntimeError as error:
            if str(error) == "Query interrupted":  # how DuckDB reports Ctrl-C
                raise KeyboardInterrupt from None
            raise


@contextmanager
def _in_transaction() -> Iterator[duckdb.DuckDBPyConnection]:
    """Starting DuckDB costs more than most queries, so it is rolled back and used again."""
    idle = _idle_by_process.setdefault(os.getpid(), [])
    try:
        connection, spill = idle.pop()
    except IndexError:
        connection, spill = duckdb.connect(config=CONFIG), TemporaryDirectory()
        connection.execute(
            f"SET temp_directory = {literal(spill.name)};"
            "SET enable_external_file_cache = false;"
            "SET enable_progress_bar = false;"
            "SET TimeZone = 'UTC';"
        )
    try:
        yield connection.begin()
        connection.rollback()
    except BaseException:
        connection.close()
        spill.cleanup()
        raise
    idle.append((connection, spill))
