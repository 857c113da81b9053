"""The reports that were asked about last, kept open until their files change."""

import os
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from finreason.ask.fact_index import FactIndex
from finreason.core.errors import InputError
from finreason.core.numbers import DecimalMark
from finreason.registry.filings import ReportFile, report_files
from finreason.rules.finance.wording import company_key

if TYPE_CHECKING:
    from finreason.ask.pages.search import PageIndex

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

REPORTS_KEPT = 4


class Reports:
    def __init__(self, files: list[ReportFile]) -> None:
        self._files = files
        self.filings = filings = [(file.path.name, file.filing()) for file in files]
        names = [own.company for _, own in filings if own.company]
        companies = list({company_key(name).split(" ")[0]: name for name in names}.values())
        if len(companies) > 1:
            raise InputError(
                f"These reports are of different companies: {' and '.join(companies[:2])}. "
                "Ask about one at a time."
            )
        self.book, self.size = FactIndex(filings), sum(len(own.facts) for _, own in filings)

    @cached_property
    def pages(self) -> "PageIndex":
        from finreason.ask.pages.search import PageIndex

        return PageIndex([page for file in self._files for page in file.report().pages])


def open_reports(paths: Paths, decimal: DecimalMark | None, encoding: str | None) -> Reports:
    named = [paths] if isinstance(paths, str | os.PathLike) else paths
    try:
        files = tuple((path, _version(path)) for path in report_files(map(Path, named)))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.") from error
    except ValueError as error:  # a NUL, or half a surrogate pair
        raise InputError("The report's name holds a character that no file's can.") from error
    return _open(files, decimal, encoding)


def _version(path: Path) -> object:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@lru_cache(maxsize=REPORTS_KEPT)
def _open(
    files: tuple[tuple[Path, object], ...], decimal: DecimalMark | None, encoding: str | None
) -> Reports:
    return Reports([ReportFile(path, decimal, encoding) for path, _ in files])
