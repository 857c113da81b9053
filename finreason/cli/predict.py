"""`finreason predict`."""

from pathlib import Path
from typing import Annotated

import typer

from finreason.cli.console import notices, progress_display
from finreason.core.errors import InputError
from finreason.registry.solvers import SolverName

app = typer.Typer()


@app.command()
def predict(
    file: Annotated[Path, typer.Argument(help="Questions in FinQA's layout, with gold or none.")],
    out: Annotated[Path, typer.Option(help="The JSON file to write.")],
    model: Annotated[
        str | None, typer.Option(help="A model's id, system or folder. Default: the champion.")
    ] = None,
    solver: Annotated[SolverName, typer.Option(help="What executes the programs.")] = "float",
    trace: Annotated[bool, typer.Option("--trace", help="Add MetaRuleGPT's rewrites.")] = False,
) -> None:
    """Write a program for each question, in FinQA's official submission format."""
    from finreason.stages.evaluation.prediction import predict_file

    if trace and solver != "metarule":
        raise InputError("--trace shows MetaRuleGPT's work. Add --solver metarule.")
    with progress_display():
        count = predict_file(file, out, model, solver, trace)
    notices.print(f"Wrote {count:,} predictions to {out}.")
