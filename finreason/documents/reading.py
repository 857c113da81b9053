"""Reads a user's report, whatever its format, into sentences and tidy tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from finreason.core.errors import InputError
from finreason.core.numbers import DecimalMark
from finreason.core.report import Report
from finreason.core.text import MEGABYTE, read_unpacked

if TYPE_CHECKING:
    from lxml.etree import _Element

VERSION = 19  # raised whenever a file would be read differently
MAX_BYTES = 100 * MEGABYTE
MAX_TEXT_BYTES = 20 * MEGABYTE  # CSV, Markdown and plain text, which have no markup to discount


class FormatReader(NamedTuple):
    """`readers/MODULE.py` has `read(RawFile) -> Extracted`, and is imported only for its files."""

    format: str
    module: str
    suffixes: tuple[str, ...]
    signature: bytes = b""  # how its files begin, which outweighs a wrong suffix
    hint: bytes = b""  # a pattern near the start, for a file whose suffix says nothing
    max_bytes: int = MAX_BYTES
    has_footers: bool = False


READERS = (
    FormatReader("pdf", "pdf", (".pdf",), signature=b"%PDF-", has_footers=True),
    FormatReader("xlsx", "workbook", (".xlsx", ".xlsm"), signature=b"PK\x03\x04"),
    FormatReader(
        "html",
        "markup",
        (".html", ".htm", ".xhtml"),
        hint=rb"(?is)<(?:!doctype html|html|table\b.*<t[dh])\b",
        has_footers=True,
    ),
    FormatReader("markdown", "markdown", (".md", ".markdown"), max_bytes=MAX_TEXT_BYTES),
    FormatReader("csv", "delimited", (".csv", ".tsv", ".tab"), max_bytes=MAX_TEXT_BYTES),
    FormatReader("finqa", "finqa_pages", (".json", ".jsonl")),
    FormatReader("text", "plain", (), hint=b"^", max_bytes=MAX_TEXT_BYTES, has_footers=True),
)
FORMATS = {suffix: reader.format for reader in READERS for suffix in reader.suffixes}

_UNSUPPORTED = {".docx", ".pptx", ".ods", ".odt", ".xlsb", ".zip", ".rtf", ".png", ".jpg", ".jpeg"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class Document:
    """A report, with the HTML that it was read from and that HTML's inline XBRL figures."""

    report: Report
    html: "_Element | None" = None
    tags: Sequence["_Element"] = ()  # what `Cell.tags` and `Sentence.tags` index


def read_report(
    path: Path, decimal: DecimalMark | None = None, encoding: str | None = None
) -> Report:
    """Read a report, or raise InputError. The options settle what the file itself leaves open."""
    return parse_document(path, read_content(path), decimal, encoding).report


def read_content(path: Path) -> bytes:
    """A report's bytes, unpacked if it is gzipped."""
    return read_unpacked(path, MAX_BYTES)


def parse_document(
    path: Path, data: bytes, decimal: DecimalMark | None = None, encoding: str | None = None
) -> Document:
    """Understand what `read_content` gave for a path, or raise InputError."""
    if decimal not in (None, "point", "comma"):
        raise InputError(f"The decimal mark is 'point' or 'comma', not {decimal!r}.")
    from finreason.documents.blocks import RawFile
    from finreason.documents.passages import understand

    try:
        reader = _reader_for(Path(path.name.lower().removesuffix(".gz")).suffix, data)
        read = resolve_name(f"finreason.documents.readers.{reader.module}:read")
        chapters, html, tags = read(RawFile(path, data, encoding))
        report = Report(reader.format, understand(chapters, decimal, reader.has_footers))
        if next(report.figures(), None) is None:
            raise InputError("It holds no numbers to reason about.")
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise InputError(f"{path}: {error}") from error
    return Document(report, html, tags)


def _reader_for(suffix: str, data: bytes) -> FormatReader:
    """By content where that is plain, as exports often carry the wrong extension."""
    if not data.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        raise InputError("It is empty.")
    if suffix in _UNSUPPORTED:
        raise InputError(f"{suffix} files cannot be read. Save it as PDF, HTML, XLSX or CSV.")
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            "It is encrypted, or in an old Office format. Save it as XLSX with no password."
        )
    reader, *_ = (
        *(own for own in READERS if own.signature and data.startswith(own.signature)),
        *(own for own in READERS if suffix in own.suffixes),
        *(own for own in READERS if own.hint and re.search(own.hint, data[:4096])),
    )
    if len(data) > reader.max_bytes:
        raise InputError(f"It is over the limit of {reader.max_bytes // MEGABYTE} MB. Split it.")
    return reader
