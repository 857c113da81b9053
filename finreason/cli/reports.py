"""`read` and `ask`: the user's own reports."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from finreason.cli.console import notices, results
from finreason.cli.tables import show_table
from finreason.core.errors import InputError
from finreason.registry.solvers import SolverName, open_engine

if TYPE_CHECKING:
    from finreason.ask.reasoner import Answer
    from finreason.core.report import Cell, Report, ReportTable

app = typer.Typer()

ReportFile = Annotated[
    Path, typer.Argument(help="CSV, TSV, XLSX, HTML, Markdown, plain text, PDF or FinQA JSON.")
]
Decimal = Annotated[
    Literal["point", "comma"] | None,
    typer.Option(help="The decimal mark, where the figures do not show it."),
]
Encoding = Annotated[
    str | None, typer.Option(help="The text encoding, if neither Unicode nor Windows-1252.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def read(
    report: ReportFile, as_json: AsJson = False, decimal: Decimal = None, encoding: Encoding = None
) -> None:
    """Show how a report was understood: its tables, its units and the figures in its text."""
    from finreason.documents import read_report

    understood = read_report(report, decimal, encoding)
    if as_json:
        quantities = [
            asdict(figure) | {"unit": str(figure.unit)} for figure in understood.figures()
        ]
        print(json.dumps({"format": understood.format, "quantities": quantities}, indent=2))
    else:
        _show_report(understood)


@app.command()
def ask(
    report: ReportFile,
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


def _show_report(report: "Report") -> None:
    from finreason.core.report import ReportTable

    tables = [passage for passage in report.passages if isinstance(passage, ReportTable)]
    for table in tables:
        _show_understood(table)
    prose = [figure for figure in report.figures() if figure.row is None]
    if prose:
        rows = [(_amount(figure.value, str(figure.unit)), figure.source) for figure in prose]
        show_table("Figures in the text", ["figure", "source"], rows)


def _show_understood(table: "ReportTable") -> None:
    rows = [[label.text, *map(_as_understood, cells)] for label, *cells in table.rows]
    if rows:
        header = [cell.text for cell in table.header] or [""] * len(rows[0])
        show_table(f"From {(table.header or table.rows[0])[0].place}", header, rows)


def _as_understood(cell: "Cell") -> str:
    return "; ".join(_amount(f.value, str(f.unit)) for f in cell.figures()) or cell.printed


def _show_answer(answer: "Answer") -> None:
    if answer.answer is None:
        results.print(f"No answer. {answer.reason}", soft_wrap=True)
        return
    results.print(_amount(answer.answer, answer.unit or ""), style="bold")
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


def _amount(value: float | str, unit: str) -> str:
    """`-$12.6 million`, `12.5%` or `yes`."""
    if isinstance(value, str):
        return value
    if unit == "%":
        return f"{value * 100:,.12g}%"
    currency, _, scale = (
        ("", "", unit) if unit.isalpha() and unit.islower() else unit.partition(" ")
    )
    gap = " " if currency.isalpha() else ""
    return f"{'-' if value < 0 else ''}{currency}{gap}{abs(value):,.15g} {scale}".rstrip()
