"""The filings that were fetched, in a folder for each ticker."""

import re
from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.settings import home

_TICKER = re.compile(r"[A-Z0-9]{1,10}(?:[.-][A-Z]{1,2})?")


def ticker_folder(ticker: str) -> Path:
    """Its name is the ticker as the SEC writes it: `BRK-B` for `brk.b`."""
    if not _TICKER.fullmatch(ticker.upper()):
        raise InputError(f"{ticker[:40]!r} is not a ticker, such as MSFT, or a CIK number.")
    return home() / "filings" / ticker.upper().replace(".", "-")


def fetched_tickers() -> list[str]:
    folders = (path for path in (home() / "filings").glob("*/") if any(path.glob("*.gz")))
    return sorted(path.name for path in folders if _TICKER.fullmatch(path.name))


def path_or_ticker(path: Path) -> Path:
    """A file or folder of that name comes first."""
    name = str(path)
    if not _TICKER.fullmatch(name.upper()) or path.exists():
        return path
    if ticker_folder(name).is_dir():
        return ticker_folder(name)
    if name.isupper():
        raise InputError(f"There is no file {name}. If it is a ticker, run: finreason fetch {name}")
    return path


def ticker_of(path: Path) -> str:
    """The ticker that a file was fetched for, if it was: its company may have had another name."""
    return path.parent.name if path.parent.parent == home() / "filings" else ""
