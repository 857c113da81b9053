"""Validates reports' facts, and keeps them in the warehouse."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from finreason.core.context import show_progress
from finreason.core.numbers import DecimalMark
from finreason.core.report_facts import PUBLIC_FIELDS, Filing
from finreason.registry.filings import ReportFile
from finreason.rules.finance.wording import company_key
from finreason.stages.data.statements import store_statements
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)


def store_facts(
    run: Run, paths: Sequence[Path], decimal: DecimalMark | None = None, encoding: str | None = None
) -> None:
    """A file that is already stored, under any name, adds nothing."""
    stored = {row["reading"] for row in fetch("select distinct reading from report_facts")}
    filings, seen = {}, set()
    by_company: dict[str, dict[Path, Filing]] = defaultdict(dict)
    for done, path in enumerate(paths, 1):
        file = ReportFile(path, decimal, encoding)
        show_progress("Reading the reports", done, len(paths))
        if file.key in stored or file.content_hash in seen:
            logger.info("%s is already stored.", path)
            continue
        seen.add(file.content_hash)
        filing = filings[str(path)] = file.filing()
        key = company_key(filing.company or "") or file.content_hash
        by_company[key][path.resolve()] = filing
        shared = {
            "file": str(path.resolve()),
            "file_hash": file.content_hash,
            "reading": file.key,
            "company": filing.company,
            "company_key": key,
            "form": filing.form,
            "filing_period_end": filing.period_end,
        }
        rows = (
            shared | {"position": place} | {name: getattr(fact, name) for name in PUBLIC_FIELDS}
            for place, fact in enumerate(filing.facts)
        )
        run.add("report_facts", rows)
    for key, added in by_company.items():
        store_statements(run, key, added)
    if filings:
        from finreason.warehouse.quality.facts import validate_facts

        validate_facts(run, filings)
