"""The one way to a file's facts. What was read once is kept, for every process, in a cache."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from finreason.core.errors import InputError
from finreason.core.files import atomic_path, content_hash, file_hash, user_path
from finreason.core.numbers import DecimalMark
from finreason.core.printed_table import PrintedTable, printed_tables
from finreason.core.report_facts import Filing, Mapper, filing_from_json, filing_to_json
from finreason.core.settings import home
from finreason.documents import reading
from finreason.models.checkpoint import read_manifest
from finreason.registry.models import find_model
from finreason.registry.tickers import path_or_ticker
from finreason.rules.finance.concepts import TABLE

if TYPE_CHECKING:
    from finreason.core.report import Report

logger = logging.getLogger(__name__)

CACHE_BYTES = 500_000_000
MAX_REPORTS = 1_000

_T = TypeVar("_T")
_SUFFIXES = {".txt", ".json", *reading.FORMATS}


def report_files(paths: Iterable[Path]) -> list[Path]:
    """Each folder gives the reports in it, and a ticker those that were fetched for it."""
    files = []
    for path in map(path_or_ticker, map(user_path, paths)):
        inside = sorted(path.iterdir()) if path.is_dir() else None
        found = [path] if inside is None else list(filter(is_report, inside))
        if not found:
            raise InputError(f"{path} holds no reports. Name a file, or a folder of them.")
        files += found
    if not 0 < len(files) <= MAX_REPORTS:
        raise InputError(f"Give 1 to {MAX_REPORTS:,} reports, not {len(files):,}.")
    return list(dict.fromkeys(files))


def file_names(paths: Iterable[Path]) -> dict[Path, str]:
    """What a source calls each file: its name, or as much of its path as tells it from the rest."""
    names = {path: path.name for path in paths}
    for longer in (lambda path: f"{path.parent.name}/{path.name}", str):
        uses = Counter(names.values())
        names = {path: longer(path) if uses[name] > 1 else name for path, name in names.items()}
    return names


def is_report(path: Path) -> bool:
    name = path.name.lower().removesuffix(".gz")
    return Path(name).suffix in _SUFFIXES and not name.startswith((".", "~$")) and path.is_file()


class ReportFile:
    """A file as it was when this was made. Raises InputError."""

    def __init__(
        self, path: Path, decimal: DecimalMark | None = None, encoding: str | None = None
    ) -> None:
        self.path, self._options = path, (decimal, encoding)
        self._data = reading.read_content(path)
        self.content_hash = hashlib.sha256(self._data).hexdigest()
        self._model = find_model(None, "concepts")
        reader = reading.VERSION, file_hash(TABLE), read_manifest(self._model).model_hash
        self.key = content_hash(self.content_hash, path.suffixes[-2:], self._options, reader)
        self._document: reading.Document | None = None

    def report(self) -> "Report":
        return self._parsed().report

    def filing(self) -> Filing:
        def read() -> object:
            from finreason.documents.facts.filing import read_filing

            model_hash = read_manifest(self._model).model_hash
            filing = read_filing(self._parsed(), _mapper(self._model, model_hash))
            self.tables()  # now, so that showing an answer's evidence never parses the file again
            return filing_to_json(filing)

        return _cached(f"{self.key}.facts", read, filing_from_json)

    def tables(self) -> dict[int, PrintedTable]:
        """By a fact's `passage`."""
        return _cached(
            f"{self.key}.tables",
            lambda: list(printed_tables(self.report()).items()),
            lambda stored: {passage: PrintedTable(*table) for passage, table in stored},
        )

    def is_cached(self) -> bool:
        return all(_cache_path(f"{self.key}.{kind}").exists() for kind in ("facts", "tables"))

    def quantities(self) -> list[dict[str, Any]]:
        def read() -> object:
            names, spelt = ("value", "text", "row", "column", "source"), lru_cache(None)(str)
            fields = attrgetter(*names)
            return [
                dict(zip(names, fields(figure), strict=True), unit=spelt(figure.unit))
                for figure in self.report().figures()
            ]

        return _cached(f"{self.key}.quantities", read, lambda stored: list(map(dict, stored)))

    def _parsed(self) -> reading.Document:
        self._document = self._document or reading.parse_document(
            self.path, self._data, *self._options
        )
        return self._document


@lru_cache(maxsize=2)
def _mapper(folder: Path, _model_hash: str) -> Mapper:
    from finreason.models.concepts.model import ConceptModel

    return ConceptModel.load(folder).concept_of


def _cached(name: str, read: Callable[[], object], restore: Callable[[Any], _T]) -> _T:
    """A cache that is damaged or cannot be written only costs time."""
    path = _cache_path(name)
    with suppress(OSError, ValueError, LookupError, TypeError):
        checksum, _, content = path.read_bytes().partition(b"\n")
        if checksum == _checksum(name, content):
            kept = restore(json.loads(content))
            with suppress(OSError):
                path.touch()
            return kept
    stored = read()
    content = json.dumps(stored).encode()
    with suppress(OSError):
        with atomic_path(path) as temporary:
            temporary.write_bytes(_checksum(name, content) + b"\n" + content)
        _evict(path.parent)
    return restore(stored)


def _cache_path(name: str) -> Path:
    return home() / "cache" / "reports" / name


def _checksum(name: str, content: bytes) -> bytes:
    """One flipped bit can leave valid JSON that holds another figure."""
    return hashlib.sha256(name.encode() + content).hexdigest().encode()


def _evict(folder: Path) -> None:
    """The files that were used longest ago go first."""
    room = CACHE_BYTES
    for status, path in sorted(
        ((p.stat(), p) for p in folder.iterdir()), key=lambda own: -own[0].st_mtime
    ):
        room -= status.st_size
        if room < 0:
            path.unlink()
