"""Sorts files by whose they are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from finreason.ask.same_company import CompanyMarks
from finreason.core.context import when_slow
from finreason.core.errors import InputError
from finreason.core.numbers import DecimalMark
from finreason.core.report_facts import Filing
from finreason.registry.filings import ReportFile, file_names
from finreason.registry.tickers import ticker_of


@dataclass(frozen=True)
class CompanyFilings:
    files: dict[Path, Filing]  # the earliest first

    @property
    def filings(self) -> list[tuple[str, Filing]]:
        return [(name, self.files[path]) for path, name in file_names(self.files).items()]

    @property
    def name(self) -> str:
        names = [own.company for own in self.files.values() if own.company]
        return names[-1] if names else next(iter(self.files)).name


def by_company(files: Iterable[tuple[Path, Filing]]) -> list[CompanyFilings]:
    """In the order given. A file with neither a name nor a ticker is alone."""
    groups: list[tuple[list[CompanyMarks], dict[Path, Filing]]] = []
    for path, filing in files:
        marks = CompanyMarks.of(filing, ticker_of(path))
        joined = [group for group in groups if any(map(marks.match, group[0]))]
        if not joined:
            groups.append(([marks], {path: filing}))
            continue
        for other_marks, other_files in [*joined[1:], ([marks], {path: filing})]:
            joined[0][0].extend(other_marks)
            joined[0][1].update(other_files)
        groups = [group for group in groups if not any(group is own for own in joined[1:])]
    return [_in_order(own) for _, own in groups]


def one_company(files: Iterable[tuple[Path, Filing]]) -> CompanyFilings:
    """A file that names no company is taken to be of the others'."""
    groups = by_company(files)
    named = [own.name for own in groups if any(filing.company for filing in own.files.values())]
    if len(named) > 1:
        raise InputError(
            f"These reports are of different companies: {' and '.join(named[:2])}. "
            "Give one company's, or compare them with `finreason peers`."
        )
    return _in_order({path: filing for own in groups for path, filing in own.files.items()})


def read_filings(
    paths: Sequence[Path], decimal: DecimalMark | None = None, encoding: str | None = None
) -> list[tuple[Path, Filing]]:
    slowly = when_slow("Reading the reports", paths)
    return [(path, ReportFile(path, decimal, encoding).filing()) for path in slowly]


def filing_order(named: tuple[str, Filing]) -> tuple[object, ...]:
    """The earliest first: a release comes before its report, and an amendment after it."""
    name, filing = named
    end, form = filing.period_end or date(filing.fiscal_year or 1, 12, 31), filing.form or ""
    return end, "release" not in form, form.endswith("/A"), len(name), name


def _in_order(files: dict[Path, Filing]) -> CompanyFilings:
    ordered = sorted(files.items(), key=lambda own: filing_order((own[0].name, own[1])))
    return CompanyFilings(dict(ordered))
