"""`finreason statements` and `finreason peers`: whole tables, in the terminal or a workbook."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from finreason.cli.ask import Formulas
from finreason.cli.console import SECONDS_TO_SHOW_READING, notices, progress_display, results
from finreason.cli.report_options import AsJson, Decimal, Encoding
from finreason.cli.tables import show_table
from finreason.core.outputs import checked_output
from finreason.core.spreadsheets import SUFFIXES, write_sheets

if TYPE_CHECKING:
    from finreason.ask.tables.peers import PeerTable
    from finreason.ask.tables.statements import CompanyStatement

app = typer.Typer()

Out = Annotated[Path | None, Option(help="Write a workbook (.xlsx) or a .csv file.")]

_LONGEST_LABEL = 64
_GAP = 3  # between two columns


@app.command()
def statements(
    reports: Annotated[list[Path], Argument(help="One company's files, folders or ticker.")],
    out: Out = None,
    as_reported: Annotated[
        bool, Option("--as-reported", help="As first reported, not as last restated.")
    ] = False,
    quarterly: Annotated[
        bool, Option("--quarterly", help="True quarters, and the trailing twelve months.")
    ] = False,
    as_json: AsJson = False,
    decimal: Decimal = None,
    encoding: Encoding = None,
) -> None:
    """Give a company's three statements, line by line, over all the years of its filings."""
    from finreason.ask.tables.companies import one_company, read_filings
    from finreason.ask.tables.statements import company_statements, statements_json
    from finreason.registry.filings import report_files

    paths = report_files(reports)
    out = out and checked_output(out, paths, SUFFIXES)
    with progress_display(SECONDS_TO_SHOW_READING):
        company = one_company(read_filings(paths, decimal, encoding))
    found = company_statements(company.filings, as_reported, quarterly)
    if as_json:
        print(json.dumps(statements_json(company.name, found), indent=2))
    if out:
        from finreason.ask.tables.statement_sheets import statement_sheets

        write_sheets(out, statement_sheets(company.name, found))
        notices.print(f"Wrote {out}")
    for statement in found if not as_json else ():
        if not out:
            _show_statement(company.name, statement)
        for remark in statement.remarks():
            results.print(f"{statement.title}, {remark}", soft_wrap=True)
    for title in sorted({"income", "balance", "cash flow"} - {own.kind for own in found}):
        notices.print(f"No {title} {'sheet' if title == 'balance' else 'statement'} was found.")


@app.command()
def peers(
    reports: Annotated[list[Path], Argument(help="The companies' files, folders or tickers.")],
    measures: Annotated[
        str | None,
        Option(help="Names, phrases or queries, with commas between.", show_default="nine usual"),
    ] = None,
    period: Annotated[
        str | None,
        Option(help='Such as 2023, "latest quarter" or TTM.', show_default="the latest year"),
    ] = None,
    out: Out = None,
    as_json: AsJson = False,
    decimal: Decimal = None,
    encoding: Encoding = None,
    formulas: Formulas = None,
) -> None:
    """Compare companies: a row for each, and one definition for each column."""
    from finreason.ask.reasoner import load_measures
    from finreason.ask.tables.peers import peers_json
    from finreason.registry.filings import report_files
    from finreason.workbench.actions import ReadingOptions, Workbench

    paths = report_files(reports)
    out = out and checked_output(out, paths, SUFFIXES)
    workbench = Workbench(load_measures(formulas), ReadingOptions(decimal, encoding))
    with progress_display(SECONDS_TO_SHOW_READING):
        table = workbench.peers(paths, measures, period)
    if as_json:
        print(json.dumps(peers_json(table), indent=2))
    if out:
        from finreason.ask.tables.peer_sheets import peer_sheets

        sheets = peer_sheets(table)
        write_sheets(out, sheets if out.suffix.lower() == ".xlsx" else sheets[:1])
        notices.print(f"Wrote {out}")
    if not as_json:
        if not out:
            _show_peers(table)
        for remark in _peer_remarks(table):
            results.print(remark, soft_wrap=True)


def _show_peers(table: "PeerTable") -> None:
    header = ["Company", "Period", "Ends", "In", *map(table.heading, range(len(table.columns)))]
    rows = [
        [own.company, own.period, own.period_end, own.currency, *(c.text for c in own.cells)]
        for own in table.rows
    ]
    show_table("", header, rows, right=range(4, len(header)))
    defined = (own for own in table.columns if own.query and own.definition != own.name)
    lines = (f"{own.name}: {own.definition}" for own in defined)
    results.print("\n" + "\n".join(lines), soft_wrap=True)


def _peer_remarks(table: "PeerTable") -> Iterator[str]:
    """Why each empty cell is empty, and what was assumed in the others."""
    yield from (f"{own.name}: {own.definition}" for own in table.columns if not own.query)
    for row in table.rows:
        names: dict[str, list[str]] = defaultdict(list)
        for column, cell in zip(table.columns, row.cells, strict=True):
            for remark in row.remarks(cell):
                names[remark] += [column.name] * bool(column.query)
        yield from (f"{row.company}, {', '.join(own)}: {why}" for why, own in names.items() if own)
    yield from table.notes()


def _show_statement(company: str, statement: "CompanyStatement") -> None:
    """In a narrow terminal, a few periods at a time."""
    from finreason.ask.tables.statements import shown_figures, shown_unit

    longest = min(_LONGEST_LABEL, results.width // 2) if results.is_terminal else _LONGEST_LABEL
    rows = [[statement.usual_unit, *(str(own.period) for own in statement.columns)]]
    for line in statement.outline():
        if isinstance(line, str):
            rows.append([_shortened(line, longest), *[""] * len(statement.columns)])
            continue
        is_usual = shown_unit(line) in (statement.usual_unit, "")
        unit = "" if is_usual else f" ({shown_unit(line)})"
        label = "  " * (not line.latest.parts) + line.latest.first.label
        figures = shown_figures(line, statement.columns)
        rows.append([_shortened(label, longest - len(unit)) + unit, *figures])
    widest = max(len(cell) for row in rows for cell in row[1:]) + _GAP
    count = max((results.width - longest) // widest, 1) if results.is_terminal else len(rows[0])
    for start in range(1, len(rows[0]), count):
        header, *body = ([row[0], *row[start : start + count]] for row in rows)
        title = ": ".join(filter(None, (company, statement.title)))
        show_table(title, header, body, right=range(1, len(header)))


def _shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
