"""The one way to a file's facts."""

from pathlib import Path
from typing import TYPE_CHECKING

from finreason.core.report_facts import Filing

if TYPE_CHECKING:
    from finreason.core.numbers import DecimalMark
    from finreason.core.report import Report


def open_filing(
    path: Path, decimal: "DecimalMark | None" = None, encoding: str | None = None
) -> Filing:
    """A file's facts. Raises InputError."""
    return Filing(open_document(path, decimal, encoding).format, ())


def open_document(
    path: Path, decimal: "DecimalMark | None" = None, encoding: str | None = None
) -> "Report":
    """The same file's sentences and tables."""
    from finreason.documents import read_report

    return read_report(path, decimal, encoding)
