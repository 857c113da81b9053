"""Commands that read the warehouse: `sql`, `compare` and `report`."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryFile
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from finreason.cli.console import notices, results
from finreason.cli.tables import show_table
from finreason.core.example import Split

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from finreason.stages.evaluation.compare import Comparison

app = typer.Typer()

_TABLE_ROWS = 1000
_FLIPS_SHOWN = 20
_RESULT_HELP = "A model id, a system (its newest model), a run id, or `champion`."


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="One read-only query. Try: SHOW TABLES")],
    output: Annotated[
        Literal["table", "csv", "json"], typer.Option("--format", help="json is a list of objects.")
    ] = "table",
) -> None:
    """Query the warehouse."""
    from finreason.warehouse.export import write_csv, write_json
    from finreason.warehouse.user_sql import run_query

    if output == "table":
        run_query(query, _show_result)
        return
    # Through a file, so that a query that fails or is retried halfway prints no partial result.
    with TemporaryFile("w+", encoding="utf-8", newline="") as whole:

        def write(result: "DuckDBPyConnection") -> None:
            whole.seek(0)
            whole.truncate()
            (write_csv if output == "csv" else write_json)(result, whole)

        run_query(query, write)
        whole.seek(0)
        sys.stdout.buffer.writelines(line.encode() for line in whole)


def _show_result(result: "DuckDBPyConnection") -> None:
    rows = result.fetchmany(_TABLE_ROWS + 1)
    show_table("", [column[0] for column in result.description], rows[:_TABLE_ROWS])
    if len(rows) > _TABLE_ROWS:
        notices.print(f"Only the first {_TABLE_ROWS:,} rows are shown; --format csv gives all.")
    elif not rows:
        notices.print("No rows.")


@app.command()
def compare(
    a: Annotated[str, typer.Argument(help=_RESULT_HELP)],
    b: Annotated[str, typer.Argument(help=_RESULT_HELP)],
    split: Annotated[
        Split | None, typer.Option(help="By default dev if both have it, else test.")
    ] = None,
    dataset: Annotated[
        str | None, typer.Option(help="By default, the first that B was evaluated on.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Also lists every flip.")] = False,
) -> None:
    """Test whether B is better than A, and show the questions that flipped."""
    from finreason.stages.evaluation import compare as _compare
    from finreason.warehouse.export import plain

    comparison = _compare.compare(a, b, split, dataset)
    if as_json:
        print(json.dumps(plain(asdict(comparison)), indent=2))
        return
    _show_verdict(comparison)
    _show_flips(comparison, "fixed", "Right only in B")
    _show_flips(comparison, "broke", "Right only in A")


def _show_verdict(found: "Comparison") -> None:
    columns = ["model_id", "run_id", "facts", "dataset_version"]
    show_table(
        f"{found.a['dataset']} {found.a['split']}: {found.n:,} questions that both were asked",
        ["", *columns, "answered", "exe_acc"],
        [
            [side, *(evaluation[column] for column in columns), answered, accuracy]
            for side, evaluation, answered, accuracy in (
                ("A", found.a, found.answered_a, found.accuracy_a),
                ("B", found.b, found.answered_b, found.accuracy_b),
            )
        ],
    )
    if min(found.answered_a, found.answered_b) < found.n:
        results.print("A question with no prediction counts as wrong.")
    if found.other_datasets:
        results.print(f"--dataset can also choose {', '.join(found.other_datasets)}.")
    better = "B is better" if found.difference > 0 else "A is better"
    results.print(
        f"\nB - A: {100 * found.difference:+.2f} points "
        f"(95% interval {100 * found.low:+.2f} to {100 * found.high:+.2f})\n"
        f"{better if found.p_value < 0.05 else 'The difference is within noise'}: "
        f"p = {found.p_value:.2g} in a paired test, clustered by page."
    )


def _show_flips(comparison: "Comparison", change: str, title: str) -> None:
    flips = [flip for flip in comparison.flips if flip["change"] == change]
    if not flips:
        return
    rest = f" (the first {_FLIPS_SHOWN}; --json lists all)" if len(flips) > _FLIPS_SHOWN else ""
    columns = ["example_id", "gold_answer", "answer_a", "answer_b", "question"]
    rows = [[flip[column] for column in columns] for flip in flips[:_FLIPS_SHOWN]]
    show_table(f"{title}: {len(flips)}{rest}", columns, rows)


@app.command()
def report(
    out: Annotated[
        Path | None, typer.Option(help="By default report.html in the home folder.", dir_okay=False)
    ] = None,
) -> None:
    """Write the results as one self-contained HTML page, and print its path."""
    from finreason.stages.evaluation.results_page import write_results_page

    print(write_results_page(out))
