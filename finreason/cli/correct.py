"""`finreason correct`. It does not start Prefect."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from finreason.cli.console import notices, progress_display, results
from finreason.cli.report_options import Decimal, Encoding
from finreason.core.errors import InputError

app = typer.Typer()

_ANSWER = "In full: 9116000000, 12.5%, yes, no, or a name for `which`. null: it should decline."


@app.command()
def correct(
    report: Annotated[Path, Argument(help="The report that was asked about.")],
    question: Annotated[str, Argument(help="As it was asked.")],
    answer: Annotated[str, Option(help=_ANSWER)],
    query: Annotated[str | None, Option(help="A query that gives the answer.")] = None,
    cell: Annotated[
        tuple[str, str] | None,
        Option(metavar="LABEL PRINTED", help='The figure\'s row and text: "Net sales" 1,234.'),
    ] = None,
    dataset: Annotated[str, Option(help="The dataset to add it to.")] = "corrections",
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Keep a question's right answer. `finreason run --dataset corrections` learns from them."""
    from finreason.core.report_example import PrintedCell
    from finreason.stages.data.corrections import add_correction

    if not answer.strip():
        raise InputError("--answer is empty. Give the right answer, or null if there is none.")
    with progress_display():
        count = add_correction(
            report,
            question,
            answer,
            query=query,
            cell=cell and PrintedCell(*cell),
            dataset=dataset,
            decimal=decimal,
            encoding=encoding,
        )
    results.print(f"{dataset} now holds {count:,} question{'s' * (count > 1)}.")
    notices.print(f"Next: finreason run --dataset {dataset}")
