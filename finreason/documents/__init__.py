"""Reads a user's report, whatever its format, into sentences and tidy tables."""

import re
from collections.abc import Iterator
from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.report import Passage, Report, Sentence
from finreason.core.text import MEGABYTE, decode, read_bytes
from finreason.core.units import NO_UNIT, Unit
from finreason.documents.blocks import Block, Grid, Paragraph, check_cell_count
from finreason.documents.delimited import read_csv
from finreason.documents.figures import DecimalMark, choose_decimal_mark
from finreason.documents.labels import stated_unit
from finreason.documents.plain import read_plain
from finreason.documents.prose import split_sentences
from finreason.documents.tidy import tidy

MAX_BYTES = 100 * MEGABYTE
MAX_TEXT_BYTES = 20 * MEGABYTE  # CSV, Markdown and plain text, which have no markup to discount

_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    ".pdf": "pdf",
}
_UNSUPPORTED = {".docx", ".pptx", ".ods", ".odt", ".xlsb", ".zip", ".rtf", ".png", ".jpg", ".jpeg"}
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_HTML = re.compile(rb"<(?:!doctype html|html|table\b.*<t[dh])\b", re.IGNORECASE | re.DOTALL)
_CHARSET = re.compile(rb"""(?:charset|encoding)=["']?(?!utf|iso-8859-1\b|us-ascii)([\w-]+)""", re.I)
_EVERY_FIGURE = re.compile(r"\b(?:all|unless|tabular)\b", re.IGNORECASE)
_SENTENCES_A_NOTE_REACHES = 3


def read_report(
    path: Path, decimal: DecimalMark | None = None, encoding: str | None = None
) -> Report:
    """Read a report, or raise InputError. The options settle what the file itself leaves open."""
    if decimal not in (None, "point", "comma"):
        raise InputError(f"The decimal mark is 'point' or 'comma', not {decimal!r}.")
    data = read_bytes(path, MAX_BYTES)
    if path.name.lower().removesuffix(".gz").endswith((".json", ".jsonl")):
        from finreason.documents.finqa_pages import read_finqa

        kind, chapters = "finqa", read_finqa(path)
    else:
        try:
            kind = _detect_format(path, data)
            chapters = _understand(_read_blocks(kind, data, encoding), decimal)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
    report = Report(kind, tuple(map(tuple, chapters)))
    if next(report.figures(), None) is None:
        raise InputError(f"{path}: It holds no numbers to reason about.")
    return report


def _detect_format(path: Path, data: bytes) -> str:
    """By content where that is plain, as exports often carry the wrong extension."""
    suffix = path.suffix.lower()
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
    return _FORMATS.get(suffix) or ("html" if _HTML.search(data, 0, 4096) else "text")


def _read_blocks(kind: str, data: bytes, encoding: str | None) -> list[list[Block]]:
    """Each format's library is imported only for a file of that format."""
    if kind == "xlsx":
        from finreason.documents.workbook import read_workbook

        return read_workbook(data)
    if kind == "pdf":
        from finreason.documents.pdf import read_pdf

        return [read_pdf(data)]
    if kind == "html":
        from finreason.documents.markup import read_html

        declared = _CHARSET.search(data, 0, 2048)
        return [read_html(decode(data, encoding, declared[1].decode() if declared else None))]
    if len(data) > MAX_TEXT_BYTES:
        raise InputError(f"It is over the limit of {MAX_TEXT_BYTES // MEGABYTE} MB. Split it.")
    text = decode(data, encoding)
    if kind == "markdown":
        from finreason.documents.markup import read_markdown

        return [read_markdown(text)]
    return [read_csv(text) if kind == "csv" else read_plain(text)]


def _understand(chapters: list[list[Block]], decimal: DecimalMark | None) -> list[list[Passage]]:
    grids = [block for blocks in chapters for block in blocks if isinstance(block, Grid)]
    check_cell_count(sum(len(row.spans) for grid in grids for row in grid.rows))
    mark = decimal or choose_decimal_mark(grids)
    return [list(_passages(blocks, mark)) for blocks in chapters]


def _passages(blocks: list[Block], mark: DecimalMark) -> Iterator[Passage]:
    recent: list[Sentence] = []  # since the last table
    general = NO_UNIT  # from a note such as `All amounts are in millions`
    for index, block in enumerate(blocks):
        following = blocks[index + 1 : index + 2]
        for item in (
            tidy(block, mark, _unit_near(recent, following).within(general))
            if isinstance(block, Grid)
            else [block]
        ):
            if not isinstance(item, Paragraph):
                recent = []
                yield item
                continue
            sentences = split_sentences(item, mark)
            recent = (recent + sentences)[-_SENTENCES_A_NOTE_REACHES:]
            for sentence in sentences:
                if _EVERY_FIGURE.search(sentence.text):
                    general = stated_unit(sentence.text).within(general)
            yield from sentences


def _unit_near(before: list[Sentence], after: list[Block]) -> Unit:
    """The unit stated just above a table, or in a short note right under it."""
    under = [
        b.text for b in after if isinstance(b, Paragraph) and not b.text.rstrip().endswith(":")
    ]
    notes = [sentence.text for sentence in reversed(before)] + [t for t in under if len(t) < 60]
    return next(filter(any, map(stated_unit, notes)), NO_UNIT)
