"""Writes the rule records and the arithmetic test sets as Parquet, and reads them back.

Training and evaluation use what is in those files, and only once it has been validated.
"""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from finreason.core.context import is_forced, show_progress
from finreason.core.files import atomic_path, content_hash, versioned
from finreason.core.settings import home
from finreason.rules.arithmetic.problems import ArithmeticCase, generate_cases
from finreason.rules.arithmetic.records import Record
from finreason.rules.arithmetic.verigate import RULE_SET
from finreason.rules.arithmetic.worked_steps import all_records
from finreason.warehouse.reader import already_done
from finreason.warehouse.writer import Run, record_run

logger = logging.getLogger(__name__)

DATASET = "rule_records"

_VERSION = 2
_STAMP = {b"format_version": b"1", b"rule_set": str(RULE_SET).encode()}


class Synthesized(NamedTuple):
    records: Sequence[Record]
    cases: Sequence[ArithmeticCase]

    @property
    def key(self) -> str:
        return versioned(_VERSION, "synthesize", *self)


def synthesize_rules(run: Run) -> None:
    made = Synthesized(all_records(), generate_cases(0))
    stored = _read()
    if is_forced() or stored is None or stored.key != made.key:
        for path, rows in zip(_paths(), made, strict=True):
            _write(path, rows)
    _validate(run, _read() or made)


def synthesized() -> Synthesized:
    """What the files hold, written or validated first if need be."""
    stored = _read()
    if stored and already_done(stored.key):
        return stored
    with record_run("synthesize-rules") as run:
        _validate(run, stored) if stored else synthesize_rules(run)
    return stored or synthesized()


def _validate(run: Run, stored: Synthesized) -> None:
    run.describe(dataset=DATASET, data_hash=content_hash(stored.records), input_hash=stored.key)
    if not is_forced() and already_done(stored.key):
        logger.info("Reusing the rule records and the arithmetic test sets.")
        return
    from finreason.warehouse.quality.arithmetic import validate_arithmetic

    show_progress("Validating the rule records", 0, 1)
    validate_arithmetic(run, *stored)
    run.add("rule_records", (record._asdict() for record in stored.records))
    run.add("arithmetic_test_sets", (case._asdict() for case in stored.cases))
    show_progress("Validating the rule records", 1, 1)


def _paths() -> tuple[Path, Path]:
    folder = home() / "arithmetic"
    return folder / "rule_records.parquet", folder / "test_sets.parquet"


def _write(path: Path, rows: Sequence[Any]) -> None:
    table = pa.Table.from_pylist([row._asdict() for row in rows])
    with atomic_path(path) as temporary:
        pq.write_table(table.replace_schema_metadata(_STAMP), temporary)


def _read() -> Synthesized | None:
    """None if a file is missing, damaged or of another rule set."""
    try:
        records, cases = tables = [pq.read_table(path) for path in _paths()]
        if any(
            (table.schema.metadata or {}).get(b"rule_set") != _STAMP[b"rule_set"]
            for table in tables
        ):
            return None
        return Synthesized(
            [Record(**row) for row in records.to_pylist()],
            [ArithmeticCase(**row) for row in cases.to_pylist()],
        )
    except (OSError, pa.ArrowException, TypeError):
        return None
