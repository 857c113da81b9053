"""How quickly the reports answer after ten years of nightly runs: python benchmarks/warehouse.py

One night goes through the real writer. SQL copies it, with fresh verdicts, into a snapshot of all
the earlier nights; then a real compaction merges the last month into that.
"""

import os
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial

from finreason.warehouse import layout
from finreason.warehouse.compaction import compact
from finreason.warehouse.reader import connect, fetch
from finreason.warehouse.schemas.tables import SCHEMAS
from finreason.warehouse.views import literal
from finreason.warehouse.writer import record_run

NIGHTS = 3653
RECENT_NIGHTS = 30
QUESTIONS, PAGES = 1147, 380  # as in FinQA's test split, the larger of the two
ERROR_TYPES = ["operator", "operand", "operator_and_operand", "invalid"]

_DRAW = "hash(night, example_id) % 8"
_EACH_NIGHT = "night AS commit_number, 'night-' || night AS run_id"
_COPIES = {
    "runs": _EACH_NIGHT,
    "evaluations": f"{_EACH_NIGHT}, night * evaluation_id AS evaluation_id",
    "finqa_predictions": f"""{_EACH_NIGHT}, night * evaluation_id AS evaluation_id,
        {_DRAW} > 3 AS exe_correct, {_DRAW} > 4 AS prog_correct,
        {ERROR_TYPES}[({_DRAW})::INT + 1] AS error_type""",
}


def record_night() -> None:
    probability = random.Random(0)
    with record_run("nightly-check") as run:
        rows = (
            {
                "model_id": "rmmanr-quick",
                "system": "rmmanr",
                "dataset": "finqa",
                "split": "test",
                "facts": "retrieved",
                "example_id": f"ACME/2024/page_{number % PAGES}.pdf-{number}",
                "page_id": f"ACME/2024/page_{number % PAGES}.pdf",
                "question": probability.randbytes(45).hex(),
                "evidence": probability.randbytes(150).hex(),
                "gold_steps": probability.choices([1, 2, 3], [654, 409, 84])[0],
                "exe_correct": number % 2 == 0,
                "prog_correct": number % 2 == 0,
                "error_type": probability.choice(ERROR_TYPES) if number % 2 else None,
            }
            for number in range(QUESTIONS)
        )
        run.add("finqa_predictions", rows)


def copy_first_night(nights: int) -> None:
    with (
        connect(layout.list_contents()) as connection,
        layout.publishing(layout.snapshot_folder(nights)) as staging,
    ):
        for table in SCHEMAS:
            [(rows,)] = connection.execute(f"SELECT count(*) FROM stored.{table}").fetchall()
            # A join on the row's place yields night after night, as commits do, with no sort.
            connection.execute(
                f"""COPY (
                    SELECT first.* EXCLUDE (place) REPLACE ({_COPIES.get(table, _EACH_NIGHT)})
                    FROM (SELECT i, i // {rows} + 1 AS night FROM range({nights * rows}) AS _ (i))
                    JOIN (SELECT *, row_number() OVER () - 1 AS place FROM stored.{table}) AS first
                        ON place = i % {rows}
                ) TO {literal(str(staging / f"{table}.parquet"))}"""
            )


def measure(name: str, work: Callable[[], object], repeats: int = 3) -> None:
    walls, cpus = [], []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        work()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    print(f"{name:62}{statistics.median(walls):6.2f} s  (CPU {min(cpus):.2f} s)")


def main() -> None:
    record_night()
    copy_first_night(NIGHTS - RECENT_NIGHTS)
    for _ in range(RECENT_NIGHTS):
        record_night()
    measure("compaction", compact, repeats=1)
    [size] = fetch("SELECT count(DISTINCT run_id) AS runs, count(*) AS n FROM finqa_predictions")
    print(f"{size['runs']:,} nights, {size['n']:,} synthetic predictions")
    for view in ("accuracy_by_steps", "error_types"):
        for sql in (f"SELECT * FROM {view}", f"SELECT * FROM {view} WHERE is_latest"):
            measure(sql, partial(fetch, sql))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FINREASON_HOME"] = folder
        main()
