"""`finreason read`: how a report was understood."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from finreason.cli.report_options import AsJson, Decimal, Encoding, ReportFile, amount
from finreason.cli.tables import show_table

if TYPE_CHECKING:
    from finreason.core.report import Cell, Report, ReportTable

app = typer.Typer()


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


def _show_report(report: "Report") -> None:
    from finreason.core.report import ReportTable

    tables = [passage for passage in report.passages if isinstance(passage, ReportTable)]
    for table in tables:
        _show_understood(table)
    prose = [figure for figure in report.figures() if figure.row is None]
    if prose:
        rows = [(amount(figure.value, str(figure.unit)), figure.source) for figure in prose]
        show_table("Figures in the text", ["figure", "source"], rows)


def _show_understood(table: "ReportTable") -> None:
    rows = [[label.text, *map(_as_understood, cells)] for label, *cells in table.rows]
    if rows:
        header = [cell.text for cell in table.header] or [""] * len(rows[0])
        show_table(f"From {(table.header or table.rows[0])[0].place}", header, rows)


def _as_understood(cell: "Cell") -> str:
    return "; ".join(amount(f.value, str(f.unit)) for f in cell.figures()) or cell.printed
