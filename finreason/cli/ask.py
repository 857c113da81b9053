"""`finreason ask`: a question about the user's own reports."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finreason.cli.console import notices, results
from finreason.cli.report_options import FORMATS, AsJson, Decimal, Encoding, amount
from finreason.core.errors import InputError
from finreason.registry.solvers import SolverName, open_engine

if TYPE_CHECKING:
    from finreason.ask.reasoner import Answer

app = typer.Typer()


@app.command()
def ask(
    report: Annotated[Path, typer.Argument(help=FORMATS)],
    question: Annotated[str, typer.Argument(help="A question whose answer is a calculation.")],
    model: Annotated[
        str | None,
        typer.Option(help="A model's id, system or folder.", show_default="the champion"),
    ] = None,
    as_json: AsJson = False,
    solver: Annotated[SolverName, typer.Option(help="What does the arithmetic.")] = "float",
    trace: Annotated[
        bool, typer.Option("--trace", help="Show each rule that MetaRuleGPT applies.")
    ] = False,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Answer a question about a report, with the formula and the source of every figure."""
    from finreason.ask.reasoner import Reasoner, checked_question, open_report
    from finreason.registry.loading import load_predictor

    if trace and solver != "metarule":
        raise InputError("--trace shows MetaRuleGPT's steps, so it needs --solver metarule.")
    # Bad input is refused before the seconds that loading a model takes.
    checked_question(question)
    open_report(report, decimal, encoding)

    steps: list[str] = []
    reasoner = Reasoner(load_predictor(model), open_engine(solver, steps if trace else None))
    answer = reasoner.ask(report, question, decimal=decimal, encoding=encoding)
    for step in steps:
        (notices if as_json else results).print(step, soft_wrap=True)
    if as_json:
        print(json.dumps(asdict(answer), indent=2))
    else:
        _show_answer(answer)


def _show_answer(answer: "Answer") -> None:
    if answer.answer is None:
        results.print(f"No answer. {answer.reason}", soft_wrap=True)
        return
    results.print(amount(answer.answer, answer.unit or ""), style="bold")
    values = [f"{operand.value:.15g}" for operand in answer.operands]
    lines = [
        f"Formula:    {answer.formula}",
        f"Program:    {answer.program}",
        f"Confidence: {answer.confidence:.0%}",
        *(
            f"  {value:>{max(map(len, values))}}  {operand.source}"
            for value, operand in zip(values, answer.operands, strict=True)
        ),
    ]
    results.print("\n".join(lines), soft_wrap=True)
