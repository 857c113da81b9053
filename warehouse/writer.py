"""The one writer. A run gathers its rows in memory and commits them together when it ends."""

import json
import logging
import platform
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib import metadata

import pyarrow as pa
import pyarrow.parquet as pq

from finreason.core.settings import sweep_home
from finreason.core.version import __version__
from finreason.warehouse import layout
from finreason.warehouse.catalogue import refresh_catalogue
from finreason.warehouse.schemas.columns import EVALUATION_KEYS
from finreason.warehouse.schemas.tables import SCHEMAS

logger = logging.getLogger(__name__)

Row = Mapping[str, object]

_LIBRARIES = ("torch", "transformers", "lightgbm", "prefect", "duckdb", "pyarrow")
_EVALUATIONS_PER_COMMIT = 100_000


class Run:
    def __init__(self, flow: str, run_id: str, parent_run_id: str | None) -> None:
        self.run_id = run_id
        self._description: dict[str, object] = {
            "flow": flow,
            "parent_run_id": parent_run_id,
            "started_at": datetime.now(UTC),
            "versions": _versions(),
        }
        self._added: list[tuple[str, pa.Table, bool]] = []

    def add(self, table: str, rows: Iterable[Row], *, even_on_failure: bool = False) -> None:
        """Columns left out are null. A wrong name or type raises now, not at the commit."""
        self._added.append((table, _to_arrow(table, rows), even_on_failure))

    def describe(self, *, config: Row | None = None, **columns: object) -> None:
        """Set columns of this run's row in `runs`."""
        if config is not None:
            columns["config"] = json.dumps(config, sort_keys=True, default=str)
        _to_arrow("runs", [columns])
        self._description |= columns

    def _commit(self, error: BaseException | None) -> None:
        ending = {
            "status": "completed" if error is None else "failed",
            "error": None if error is None else str(error) or type(error).__name__,
            "finished_at": datetime.now(UTC),
        }
        parts = defaultdict(list, runs=[_to_arrow("runs", [self._description | ending])])
        for table, rows, even_on_failure in self._added:
            if rows.num_rows and (error is None or even_on_failure):
                parts[table].append(rows)
        _store(self.run_id, {table: pa.concat_tables(rows) for table, rows in parts.items()})
        refresh_catalogue()


@contextmanager
def record_run(
    flow: str, run_id: str | None = None, parent_run_id: str | None = None
) -> Iterator[Run]:
    """Record a run. Of several attempts with one id, the views show the first that succeeded."""
    layout.stored_format()  # refuses a later one before hours of work, not after
    sweep_home()
    run = Run(flow, run_id or str(uuid.uuid4()), parent_run_id)
    try:
        yield run
    except BaseException as error:
        try:
            run._commit(error)
        except OSError as storage_error:  # must not hide why the run failed
            logger.warning("The failed run could not be recorded: %s", storage_error)
        raise
    run._commit(None)


@cache
def _versions() -> str:
    versions = {name: metadata.version(name) for name in _LIBRARIES}
    return json.dumps({"python": platform.python_version(), "finreason": __version__, **versions})


def _to_arrow(table: str, rows: Iterable[Row]) -> pa.Table:
    schema, records = SCHEMAS[table], list(rows)
    if unknown := set().union(*records) - set(schema.names):
        raise ValueError(f"The table {table} has no column {', '.join(sorted(unknown))}")
    try:
        return pa.Table.from_pylist(records, schema)
    except UnicodeEncodeError:
        escaped = [{name: _encodable(value) for name, value in row.items()} for row in records]
        return pa.Table.from_pylist(escaped, schema)


def _encodable(value: object) -> object:
    """JSON and file names can hold half a surrogate pair, which UTF-8 cannot."""
    if isinstance(value, list | tuple):
        return [_encodable(item) for item in value]
    return value.encode(errors="backslashreplace").decode() if isinstance(value, str) else value


def _store(run_id: str, tables: dict[str, pa.Table]) -> None:
    with layout.exclusively("commit"):
        number = layout.list_contents().last_commit + 1
        if "finqa_predictions" in tables:
            tables |= _number_evaluations(tables["finqa_predictions"], number)
        with layout.publishing(layout.commit_folder(number)) as staging:
            for table, rows in tables.items():
                rows = _with_column(rows, "commit_number", [number] * len(rows))
                rows = _with_column(rows, "run_id", [run_id] * len(rows))
                pq.write_table(rows, staging / f"{table}.parquet", compression="zstd")


def _number_evaluations(predictions: pa.Table, commit_number: int) -> dict[str, pa.Table]:
    keys = list(zip(*predictions.select(list(EVALUATION_KEYS)).to_pydict().values(), strict=True))
    first_id = commit_number * _EVALUATIONS_PER_COMMIT
    ids = {key: first_id + index for index, key in enumerate(dict.fromkeys(keys))}
    evaluations = (
        dict(zip(EVALUATION_KEYS, key, strict=True), evaluation_id=number)
        for key, number in ids.items()
    )
    return {
        "evaluations": _to_arrow("evaluations", evaluations),
        "finqa_predictions": _with_column(predictions, "evaluation_id", [ids[key] for key in keys]),
    }


def _with_column(rows: pa.Table, name: str, values: list[object]) -> pa.Table:
    field = rows.schema.field(name)
    return rows.set_column(rows.schema.get_field_index(name), field, pa.array(values, field.type))
