"""Reads a user's report, whatever its format, into sentences and tidy tables."""

import gzip
import io
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from finreason.core.errors import InputError
from finreason.core.numbers import DecimalMark
from finreason.core.report import Report
from finreason.core.text import MEGABYTE, decode, read_bytes

if TYPE_CHECKING:
    from lxml.etree import _Element

    from finreason.documents.blocks import Block

VERSION = 11  # raised whenever a file would be read differently
MAX_BYTES = 100 * MEGABYTE
MAX_TEXT_BYTES = 20 * MEGABYTE  # CSV, Markdown and plain text, which have no markup to discount

FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    ".pdf": "pdf",
}
_UNSUPPORTED = {".docx", ".pptx", ".ods", ".odt", ".xlsb", ".zip", ".rtf", ".png", ".jpg", ".jpeg"}
_GZIP = b"\x1f\x8b"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_HTML = re.compile(rb"<(?:!doctype html|html|table\b.*<t[dh])\b", re.IGNORECASE | re.DOTALL)
_CHARSET = re.compile(rb"""(?:charset|encoding)=["']?(?!utf|iso-8859-1\b|us-ascii)([\w-]+)""", re.I)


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
    data = read_bytes(path, MAX_BYTES)
    if not data.startswith(_GZIP):
        return data
    try:
        with gzip.open(io.BytesIO(data)) as packed:
            data = packed.read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: It is damaged, or not a gzip file.") from error
    if len(data) > MAX_BYTES:
        limit = MAX_BYTES // MEGABYTE
        raise InputError(f"{path}: Unpacked, it is over the limit of {limit} MB. Split it.")
    return data


def parse_document(
    path: Path, data: bytes, decimal: DecimalMark | None = None, encoding: str | None = None
) -> Document:
    """Understand what `read_content` gave for a path, or raise InputError."""
    if decimal not in (None, "point", "comma"):
        raise InputError(f"The decimal mark is 'point' or 'comma', not {decimal!r}.")
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".json", ".jsonl"):
        from finreason.documents.readers.finqa_pages import read_finqa

        document = Document(Report("finqa", tuple(map(tuple, read_finqa(path)))))
    else:
        try:
            document = _parse(_detect_format(suffix, data), data, decimal, encoding)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    if next(document.report.figures(), None) is None:
        raise InputError(f"{path}: It holds no numbers to reason about.")
    return document


def _detect_format(suffix: str, data: bytes) -> str:
    """By content where that is plain, as exports often carry the wrong extension."""
    if not data.strip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n"):
        raise InputError("It is empty.")
    if suffix in _UNSUPPORTED:
        raise InputError(f"{suffix} files cannot be read. Save it as PDF, HTML, XLSX or CSV.")
    if data.startswith(_OLD_OFFICE):
        raise InputError(
            "It is encrypted, or in an old Office format. Save it as XLSX with no password."
        )
    if data.startswith((b"%PDF-", b"PK\x03\x04")):
        return "pdf" if data.startswith(b"%") else "xlsx"
    return FORMATS.get(suffix) or ("html" if _HTML.search(data, 0, 4096) else "text")


def _parse(kind: str, data: bytes, decimal: DecimalMark | None, encoding: str | None) -> Document:
    """Each format's library is imported only for a file of that format."""
    from finreason.documents.passages import understand

    if kind != "html":
        return Document(understand(kind, _read_blocks(kind, data, encoding), decimal))
    from finreason.documents.readers.markup import TAGGED_FIGURE, parse_html, read_html

    declared = _CHARSET.search(data, 0, 2048)
    html = parse_html(decode(data, encoding, declared[1].decode() if declared else None))
    tags = list(html.iter(TAGGED_FIGURE))
    return Document(understand(kind, [read_html(html, tags)], decimal), html, tags)


def _read_blocks(kind: str, data: bytes, encoding: str | None) -> "list[list[Block]]":
    if kind == "xlsx":
        from finreason.documents.readers.workbook import read_workbook

        return read_workbook(data)
    if kind == "pdf":
        from finreason.documents.readers.pdf import read_pdf

        return [read_pdf(data)]
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"It is over the limit of {MAX_TEXT_BYTES // MEGABYTE} MB. Split it.")
    text = decode(data, encoding)
    if kind == "markdown":
        from finreason.documents.readers.markup import read_markdown

        return [read_markdown(text)]
    from finreason.documents.readers.delimited import read_csv
    from finreason.documents.readers.plain import read_plain

    return [read_csv(text) if kind == "csv" else read_plain(text)]
