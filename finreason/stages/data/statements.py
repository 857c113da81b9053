"""Keeps each company's statements in the warehouse, as `finreason statements` gives them."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from finreason.ask.tables.statements import NamedFilings, company_statements, statement_versions
from finreason.core.errors import InputError
from finreason.core.report_facts import Filing
from finreason.registry.filings import ReportFile, file_names
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)

RESTATED_BY_RUN = """
    select company, period, label, was, now, unit, file
    from restatements
    where run_id = ? and is_new
    order by company, file, statement desc, period_end desc, position
"""


def store_statements(run: Run, company_key: str, added: Mapping[Path, Filing]) -> None:
    """Of the company's filings that this run adds, with those that were stored before."""
    files = dict(added)
    sql = "select distinct file from report_facts where company_key = ? order by file"
    for row in fetch(sql, [company_key]):
        if (path := Path(row["file"])) not in added:
            try:
                files[path] = ReportFile(path).filing()
            except InputError:
                logger.warning("%s is gone, so the `statements` view leaves it out.", path)
    named = file_names(files)
    filings = [(name, files[path]) for path, name in named.items()]
    latest = max((own for _, own in filings), key=lambda own: own.fiscal_year or 0)
    company = {"company": latest.company, "company_key": company_key}
    for quarterly in (False, True):
        with suppress(InputError):  # it has no statements, or no quarters
            run.add("statement_cells", (company | own for own in _cells(filings, quarterly)))
    names = {named[path] for path in added}
    with suppress(InputError):
        changes = (company | own | {"is_new": own["file"] in names} for own in _changes(filings))
        run.add("restatements", changes)


def _cells(filings: NamedFilings, quarterly: bool) -> Iterator[dict[str, object]]:
    for statement in company_statements(filings, quarterly=quarterly):
        for position, line in enumerate(statement.lines, 1):
            fact = line.latest.first
            for column in (own for own in statement.columns if line in own.cells):
                yield {
                    "is_quarterly": quarterly,
                    "statement": statement.kind,
                    "position": position,
                    "section": fact.section,
                    "label": fact.label,
                    "concept": None if fact.segment else fact.concept,
                    "is_subtotal": bool(line.latest.parts),
                    "period": str(column.period),
                    "fiscal_year": column.period.fiscal_year,
                    "fiscal_period": column.period.name,
                    "period_end": column.period.end,
                    "value": column.cells[line].value,
                    "unit": fact.unit,
                    "source": column.cells[line].source,
                    "column_note": " ".join(column.remarks) or None,
                }


def _changes(filings: NamedFilings) -> Iterator[dict[str, object]]:
    for kind, lines, versions in statement_versions(filings):
        for column in (own for each in versions.values() for own in each):
            for line, earlier in column.restated_from.items():
                yield {
                    "statement": kind,
                    "position": lines.index(line) + 1,
                    "label": line.latest.first.label,
                    "period": str(column.period),
                    "period_end": column.period.end,
                    "was": earlier.value,
                    "now": column.cells[line].value,
                    "unit": line.latest.first.unit,
                    "file": column.origin.file,
                    "earlier_file": earlier.file,
                }
