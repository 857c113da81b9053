"""The reports that were asked about last, kept open until their files change."""

import os
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.tables.companies import one_company
from finreason.core.errors import InputError
from finreason.core.numbers import DecimalMark
from finreason.registry.filings import ReportFile, report_files
from finreason.registry.models import find_model

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

REPORTS_KEPT = 4


class Reports:
    def __init__(self, files: list[ReportFile]) -> None:
        self.filings = one_company((file.path, file.filing()) for file in files).filings[::-1]
        self._indexes: dict[Path, FactIndex] = {}

    @property
    def index(self) -> FactIndex:
        """With the champion's finder."""
        return self.index_for(find_model(None, "filings"))

    def index_for(self, model: Path) -> FactIndex:
        if model not in self._indexes:
            self._indexes = {model: FactIndex(self.filings, model)}
        return self._indexes[model]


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
