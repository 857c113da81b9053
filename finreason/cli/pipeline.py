"""The commands that run a flow here and now, with no server to start."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from finreason.cli.flags import (
    AUTO,
    FINQA,
    Dataset,
    Encoder,
    Force,
    GateTolerance,
    Model,
    Processes,
    Profile,
    Promote,
    RequireSignificance,
    Seed,
    Source,
    Splits,
    StartFrom,
    Where,
)
from finreason.cli.flow_runner import run_flow
from finreason.flows.parameters import DATASET_HELP, NIGHTLY_HELP, VARIANTS_HELP
from finreason.models.profiles import ProfileName

app = typer.Typer()

_DATASETS = f"auto (FinQA, or sample if it cannot be had), {DATASET_HELP}"


@app.command()
def run(
    context: typer.Context,
    profile: Profile = "quick",
    dataset: Annotated[list[str], Option(help=_DATASETS)] = AUTO,
    source: Source = "",
    encoder: Encoder = "",
    start_from: StartFrom = "",
    device: Where = "auto",
    seed: Seed = 0,
    force: Force = False,
    variants: Annotated[str, Option(help=VARIANTS_HELP)] = "",
    split: Splits = "both",
    promote: Promote = True,
    processes: Processes = 1,
    gate_tolerance: GateTolerance = None,
    require_significance: RequireSignificance = False,
) -> None:
    """Run the whole pipeline: validate the data, train the models, and print the results."""
    run_flow("pipeline", **context.params)


@app.command()
def ablate(
    context: typer.Context,
    profile: Profile = "quick",
    dataset: Dataset = FINQA,
    source: Source = "",
    seeds: Annotated[int, Option(min=1, max=100, help="Seeds for each of the four variants.")] = 2,
    encoder: Encoder = "",
    device: Where = "auto",
    force: Force = False,
    processes: Processes = 1,
) -> None:
    """Train the cells of the paper's ablations and score them on dev. Stop and rerun at will."""
    run_flow("ablate", **context.params)


@app.command()
def answer(
    questions: Annotated[
        Path,
        Argument(exists=True, dir_okay=False, help="CSV or JSON with `report` and `question`."),
    ],
    model: Model = "champion",
    out: Annotated[
        Path | None, Option(help="Also write them, with formulas and sources, as .xlsx or .csv.")
    ] = None,
) -> None:
    """Answer a file of questions about your own reports, and store the answers in the warehouse."""
    from finreason.ask.reasoner import Reasoner
    from finreason.stages.answering.answer_files import check_destination, write_answers
    from finreason.warehouse.reader import fetch

    Reasoner.load(model)  # a mistake need not wait for Prefect to start
    out = out and check_destination(out, questions.resolve())
    run_id = run_flow("answer", questions=str(questions.resolve()), model=model)
    if out:
        write_answers(out, fetch("from answers where run_id = ?", [run_id]))


@app.command()
def nightly(
    tolerance: Annotated[float | None, Option(min=0, max=1, help=NIGHTLY_HELP)] = None,
    profile: Annotated[ProfileName, Option(help="smoke tries only a few problems.")] = "quick",
) -> None:
    """Do the nightly run now: check the data and the champions, and rebuild the report."""
    run_flow("nightly", tolerance=tolerance, profile=profile)
