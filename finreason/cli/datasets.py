"""`finreason score` and `finreason dataset add`. Neither starts Prefect."""

import json
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from finreason.cli.console import notices, progress_display

if TYPE_CHECKING:
    from finreason.stages.scoring import Score

app = typer.Typer()
dataset = typer.Typer(help="Train and evaluate on your own questions.", no_args_is_help=True)
app.add_typer(dataset, name="dataset")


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
) -> None:
    """Score anyone's predictions by FinQA's official rules. A missing prediction is wrong."""
    from finreason.stages.scoring import score_file
    from finreason.warehouse.writer import record_run

    recording = nullcontext() if name is None else record_run("score")
    with recording as run, progress_display():
        outcome = score_file(run, predictions, gold, name)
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


@dataset.command()
def add(
    name: Annotated[str, typer.Argument(help="What --dataset will call it.")],
    file: Annotated[
        Path,
        typer.Argument(help="JSON, JSONL or CSV with question, report and program or formula."),
    ],
    replace: Annotated[
        bool, typer.Option("--replace", help="Discard a dataset of this name, and its splits.")
    ] = False,
    decimal: Annotated[
        Literal["point", "comma"] | None,
        typer.Option(help="The reports' decimal mark, where they leave it open."),
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(help="The reports' encoding, where it cannot be detected.")
    ] = None,
) -> None:
    """Validate your own labelled questions, and split them into train, dev and test."""
    from finreason.cli.tables import show_table
    from finreason.stages.own_datasets import add_dataset
    from finreason.warehouse.writer import record_run

    with record_run("dataset-add") as run, progress_display():
        added = add_dataset(run, name, file, replace=replace, decimal=decimal, encoding=encoding)
    sizes = [
        (split, len(examples), len({example.page_id for example in examples}))
        for split, examples in added.splits.items()
    ]
    show_table(name, ["split", "questions", "pages"], sizes)
    notices.print(f"Next: finreason run --dataset {name}")
