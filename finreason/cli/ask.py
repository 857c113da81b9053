"""`finreason ask`: a question about the user's own reports; and `finreason formulas`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from finreason.cli.answers import show_answer
from finreason.cli.console import notices, results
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
    report: Annotated[Path, typer.Argument(help=f"A file or a folder: {FORMATS}")],
    question: Annotated[
        str | None, typer.Argument(help="A question whose answer is a figure, or yes or no.")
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
    from finreason.ask.reasoner import Reasoner, load_measures

    if trace and solver != "metarule":
        raise InputError("--trace shows MetaRuleGPT's steps, so it needs --solver metarule.")
    if (question is None) == (query is None):
        raise InputError("Give a question or --query, and not both.")
    steps: list[str] = []
    engine = open_engine(solver, steps if trace else None)
    reasoner = Reasoner(model, engine, load_measures(formulas))
    run, text = (reasoner.query, query) if question is None else (reasoner.ask, question)
    answer = run([report, *(also or ())], text or "", decimal=decimal, encoding=encoding)
    for step in steps:
        (notices if as_json else results).print(step, soft_wrap=True)
    if as_json:
        print(json.dumps(asdict(answer), indent=2))
    else:
        show_answer(answer)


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
