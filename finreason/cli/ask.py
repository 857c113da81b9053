"""`finreason ask`: a question about the user's own reports; and `finreason formulas`."""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from finreason.cli.answers import show_answer
from finreason.cli.console import notices, results
from finreason.cli.evidence import show_excerpts
from finreason.cli.report_options import FORMATS, AsJson, Decimal, Encoding
from finreason.cli.tables import show_table
from finreason.core.errors import InputError
from finreason.registry.solvers import SolverName, open_engine

app = typer.Typer()

Formulas = Annotated[
    Path | None,
    typer.Option(
        help="A TOML file of your own measures.", show_default="formulas.toml in the home"
    ),
]


@app.command()
def ask(
    report: Annotated[Path, typer.Argument(help=f"A file, a folder or a ticker: {FORMATS}")],
    question: Annotated[
        str | None,
        typer.Argument(help="Without one, it takes questions and follow-ups, a line each."),
    ] = None,
    query: Annotated[
        str | None,
        typer.Option(help="A query to run in place of a question: 'growth(revenue, 2023, 2024)'."),
    ] = None,
    also: Annotated[
        list[Path] | None, typer.Option(help="Another report of the company. Repeat it for more.")
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            help="A model's id, system or folder, or openai:NAME.", show_default="the champion"
        ),
    ] = None,
    filings_model: Annotated[
        str | None,
        typer.Option(help="The id or folder of a finder and judge.", show_default="the champion"),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(help="The least confidence at which to answer.", show_default="the judge's"),
    ] = None,
    as_json: AsJson = False,
    solver: Annotated[SolverName, typer.Option(help="What does the arithmetic.")] = "float",
    trace: Annotated[
        bool, typer.Option("--trace", help="Show each rule that MetaRuleGPT applies.")
    ] = False,
    decimal: Decimal = None,
    encoding: Encoding = None,
    formulas: Formulas = None,
) -> None:
    """Answer a question about a report, with the formula and the source of every figure."""
    from finreason.ask.answer import Answer
    from finreason.ask.open_reports import open_reports
    from finreason.ask.reasoner import Reasoner, load_measures

    if trace and solver != "metarule":
        raise InputError("--trace shows MetaRuleGPT's steps, so it needs --solver metarule.")
    if question is not None and query is not None:
        raise InputError("Give a question or --query, and not both.")
    steps: list[str] = []
    engine = open_engine(solver, steps if trace else None)
    reasoner = Reasoner(model, engine, load_measures(formulas), filings_model, threshold)
    reports = [report, *(also or ())]

    def show(answer: Answer, indent: int | None = 2) -> None:
        while steps:
            (notices if as_json else results).print(steps.pop(0), soft_wrap=True)
        if as_json:
            print(json.dumps(asdict(answer), indent=indent), flush=True)
        else:
            show_answer(answer)
            show_excerpts(reports, answer, decimal, encoding)

    if query is not None:
        show(reasoner.query(reports, query, decimal=decimal, encoding=encoding))
    elif question is not None:
        show(reasoner.ask(reports, question, decimal=decimal, encoding=encoding))
    else:
        open_reports(reports, decimal, encoding)  # a bad file need not wait for a question
        earlier: list[Answer] = []
        for line in _lines():
            try:
                answer = reasoner.ask(
                    reports, line, earlier=earlier, decimal=decimal, encoding=encoding
                )
            except InputError as error:
                answer = Answer(reason=str(error))
            earlier.append(answer)
            show(answer, indent=None)


def _lines() -> Iterator[str]:
    """Questions from a terminal, with a prompt, or from a pipe."""
    is_typed = sys.stdin.isatty()
    if is_typed:
        notices.print("Ask a question, or follow one up. Ctrl-D ends.")
    while True:
        if is_typed:
            notices.print("\n> ", end="")
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line.strip()


@app.command("formulas")
def list_formulas(
    formulas: Formulas = None,
    as_concepts: Annotated[
        bool, typer.Option("--concepts", help="List the concepts that a formula can use.")
    ] = False,
) -> None:
    """List the named measures that `ask` knows, with their definitions."""
    from finreason.ask.reasoner import load_measures
    from finreason.rules.finance.concepts import concepts

    if as_concepts:
        rows = [(own.name, own.statement, "; ".join(own.names[:3])) for own in concepts().values()]
        show_table("", ["concept", "statement", "called"], rows)
        return
    measures = [
        (own.name, own.text, own.unit, "; ".join(own.names[:3]) or "(if it is not printed)")
        for own in load_measures(formulas).values()
    ]
    show_table("", ["measure", "formula", "unit", "called"], measures)
