"""`finreason read`: how a report was understood."""

from collections import defaultdict
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from finreason.cli.console import SECONDS_TO_SHOW_READING, notices, progress_display, results
from finreason.cli.report_options import FORMATS, AsJson, Decimal, Encoding, amount
from finreason.cli.tables import show_table

if TYPE_CHECKING:
    from finreason.core.report import Cell, Report, ReportTable
    from finreason.core.report_facts import Filing, ReportFact
    from finreason.registry.filings import ReportFile

app = typer.Typer()

_ROWS_SHOWN = 200
_LONG = 50  # facts outside the statements


@app.command()
def read(
    reports: Annotated[list[Path], typer.Argument(help=f"Files or folders: {FORMATS}")],
    as_json: AsJson = False,
    decimal: Decimal = None,
    encoding: Encoding = None,
    store: Annotated[
        bool, typer.Option("--store", help="Validate the facts and add them to the warehouse.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Of a long filing, show more than the statements.")
    ] = False,
) -> None:
    """Show how a report was understood: its facts, its tables and the figures in its text."""
    from finreason.registry.filings import ReportFile, report_files

    paths = report_files(reports)
    if store:
        from finreason.stages.data.facts import store_facts
        from finreason.warehouse.writer import record_run

        with record_run("store-facts") as run, progress_display():
            store_facts(run, paths, decimal, encoding)
    files = (ReportFile(path, decimal, encoding) for path in paths)
    if as_json:
        from pydantic_core import to_json

        read = list(map(_as_json, files))
        is_one = len(reports) == 1 and not reports[0].is_dir()
        # The standard library indents in Python, which takes ten times as long.
        print(to_json(read[0] if is_one else read, indent=2, ensure_ascii=True).decode())
        return
    for file in files:
        filing = _checked(file)
        about = [
            filing.company,
            filing.form,
            filing.fiscal_year_end and f"year end {filing.fiscal_year_end}",
        ]
        if store or len(paths) > 1 or filing.form:
            details = ", ".join(map(str, filter(None, [*about, f"{len(filing.facts):,} facts"])))
            results.print(f"{file.path.name}: {details}", style="bold", soft_wrap=True)
        if not store:
            _show(file, filing, everything)


def _checked(file: "ReportFile") -> "Filing":
    with progress_display(SECONDS_TO_SHOW_READING):
        filing = file.filing()
    for warning in filing.warnings:
        notices.print(f"{file.path.name}: {warning}")
    return filing


def _as_json(file: "ReportFile") -> dict[str, Any]:
    from finreason.core.report_facts import PUBLIC_FIELDS

    filing, public = _checked(file), attrgetter(*PUBLIC_FIELDS)
    with progress_display(SECONDS_TO_SHOW_READING):
        quantities = file.quantities()
    return {
        "format": filing.format,
        "quantities": quantities,
        "file": file.path,
        "company": filing.company,
        "names": filing.names,
        "form": filing.form,
        "fiscal_year_end": filing.fiscal_year_end,
        "facts": [dict(zip(PUBLIC_FIELDS, public(fact), strict=True)) for fact in filing.facts],
        "warnings": filing.warnings,
    }


def _show(file: "ReportFile", filing: "Filing", everything: bool) -> None:
    statements: dict[int, list[ReportFact]] = defaultdict(list)
    for fact in filing.facts:
        if fact.statement not in (None, "equity"):
            statements[fact.passage].append(fact)
    others = len(filing.facts) - sum(map(len, statements.values()))
    is_long = bool(statements) and others > _LONG
    for facts in statements.values() if is_long else ():
        _show_statement(facts)
    if everything or not is_long:
        with progress_display(SECONDS_TO_SHOW_READING):
            report = file.report()
        _show_report(report, None if everything else _ROWS_SHOWN)
    else:
        notices.print(f"\n--all also shows the other {others:,} figures, and --json gives them.")


def _show_statement(facts: list["ReportFact"]) -> None:
    def heading(fact: "ReportFact") -> str:
        said = (fact.column, fact.fiscal_period, fact.period_end or fact.fiscal_year)
        currency = fact.unit[:3] if fact.currency_role != "reporting" else ""
        return " ".join(map(str, filter(None, (*said, currency))))

    periods = list(dict.fromkeys(map(heading, facts)))
    rows: dict[object, list[object]] = {}
    for fact in facts:
        concept = None if fact.segment else fact.concept
        label = f"{fact.label} (derived)" if fact.derivation else fact.label[:60]
        row = rows.setdefault((fact.row, label), [label, concept, *[None] * len(periods)])
        place = 2 + periods.index(heading(fact))
        row[place] = row[place] or amount(fact.value / fact.scale, str(fact.printed_unit))
    show_table(facts[0].source, ["line", "concept", *periods], list(rows.values()))


def _show_report(report: "Report", most_rows: int | None) -> None:
    from finreason.core.report import ReportTable

    tables = [passage for passage in report.passages if isinstance(passage, ReportTable)]
    for table in tables:
        _show_understood(table, most_rows)
    sentences = (own for own in report.passages if not isinstance(own, ReportTable))
    prose = [figure for sentence in sentences for figure in sentence.figures()]
    if prose:
        rows = [(amount(figure.value, str(figure.unit)), figure.source) for figure in prose]
        show_table("Figures in the text", ["figure", "source"], rows)


def _show_understood(table: "ReportTable", most_rows: int | None) -> None:
    rows = [[label.text, *map(_as_understood, cells)] for label, *cells in table.rows[:most_rows]]
    if rows:
        header = [cell.text for cell in table.header] or [""] * len(rows[0])
        show_table(f"From {(table.header or table.rows[0])[0].place}", header, rows)
    if others := len(table.rows) - len(rows):
        notices.print(f"--all also shows its other {others:,} rows.")


def _as_understood(cell: "Cell") -> str:
    return "; ".join(amount(f.value, str(f.unit)) for f in cell.figures()) or cell.printed
