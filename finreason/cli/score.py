"""`finreason score`. It does not start Prefect."""

import json
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finreason.cli.console import progress_display

if TYPE_CHECKING:
    from finreason.stages.scoring.predictions import Score

app = typer.Typer()


@app.command()
def score(
    predictions: Annotated[
        Path,
        typer.Argument(help="Token lists, programs or bare answers by id: JSON, JSONL or CSV."),
    ],
    gold: Annotated[
        Path | None,
        typer.Option(help="Labelled questions in FinQA's layout. Default: the ids' own split."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="Also store them in the warehouse, as this system.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the counts as JSON.")] = False,
    field: Annotated[
        str | None, typer.Option(help="The field or column that holds the predictions.")
    ] = None,
    replies: Annotated[
        bool, typer.Option("--replies", help="Read them as a language model's replies.")
    ] = False,
) -> None:
    """Score anyone's predictions by FinQA's official rules. A missing prediction is wrong."""
    from finreason.stages.scoring.predictions import score_file
    from finreason.warehouse.writer import record_run

    recording = nullcontext() if name is None else record_run("score")
    with recording as run, progress_display():
        outcome = score_file(run, predictions, gold, name, field=field, are_replies=replies)
    if as_json:
        typer.echo(json.dumps(asdict(outcome)))
    else:
        _show_score(outcome)


def _show_score(outcome: "Score") -> None:
    from finreason.cli.tables import show_table

    counts = {
        "Execution accuracy (official)": outcome.exe_correct,
        "Program accuracy (official)": outcome.prog_correct,
        "Execution, forgiving rounding": outcome.exe_correct_rounded,
        "Execution, forgiving percent scale too": outcome.exe_correct_scaled,
        "Right by a wrong program": outcome.right_by_wrong_program,
        **{f"Wrong: {kind}": count for kind, count in outcome.error_types.items()},
    }
    show_table(
        f"{outcome.dataset}, {outcome.split}: {outcome.n:,} questions",
        ["measure", "questions", "share"],
        [(measure, count, f"{count / outcome.n:7.2%}") for measure, count in counts.items()],
    )
