"""What the reader of each format hands over: paragraphs, and grids of text with its position.

A position is a column's number in a sheet, a character's in plain text, or points in a PDF. Only
overlap matters, so one piece of code finds the columns and headers of every format.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from finreason.core.errors import InputError
from finreason.core.report import Passage
from finreason.core.text import decode
from finreason.documents.labels import clean

if TYPE_CHECKING:
    from lxml.etree import _Element

MAX_CELLS = 1_000_000
LONG_TABLE = 2_000  # rows; a longer one is a list of records, whose labels are read less closely
MAX_COLUMNS = 1_000
MAX_CELL_CHARACTERS = 20_000


class Span(NamedTuple):
    text: str
    left: float
    right: float
    is_stored_number: bool = False  # a spreadsheet's own number, which no locale affects
    tags: tuple[int, ...] = ()  # its inline XBRL figures
    indent: float = 0  # within its cell, in points

    def overlaps(self, other: "Span") -> bool:
        return self.left < other.right and other.left < self.right


@dataclass(slots=True)
class Row:
    """The cells of a row that are not empty, from left to right."""

    spans: tuple[Span, ...]
    place: str
    page: int | None = None
    number: int | None = None  # in a sheet

    def __post_init__(self) -> None:
        if len(self.spans) > MAX_COLUMNS:
            raise InputError(f"It has over {MAX_COLUMNS:,} columns ({self.place}). Split it.")
        if len(self.spans) > 1 and max([len(own.text) for own in self.spans]) > MAX_CELL_CHARACTERS:
            raise InputError(f"A cell has over {MAX_CELL_CHARACTERS:,} characters ({self.place}).")

    @classmethod
    def of(cls, cells: Iterable[str], place: str, number: int | None = None) -> "Row":
        spans = [
            Span(text, i, i + 1) for i, own in enumerate(cells, 1) if own and (text := clean(own))
        ]
        return cls(tuple(spans), place, None, number)

    def with_spans(self, spans: Iterable[Span]) -> "Row":
        return Row(tuple(spans), self.place, self.page, self.number)

    @property
    def text(self) -> str:
        return " ".join(span.text for span in self.spans)


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    place: str
    page: int | None = None
    tags: tuple[tuple[int, str], ...] = ()  # its inline XBRL figures, and the text of each


@dataclass(frozen=True, slots=True)
class Grid:
    """Rows that may hold titles, notes and several tables."""

    rows: list[Row]
    delimiter: str | None = None
    sheet: str = ""
    is_laid_out: bool = False  # its positions are those of words on a page, and not of cells


Block = Paragraph | Grid


class RawFile(NamedTuple):
    """What a reader is given."""

    path: Path
    data: bytes  # unpacked, if the file is gzipped
    encoding: str | None = None  # if the user named one

    def text(self, declared: str | None = None) -> str:
        return decode(self.data, self.encoding, declared)


class Extracted(NamedTuple):
    """What a reader gives: a chapter for each sheet or record. A passage is kept as it is."""

    chapters: Sequence[Sequence[Block | Passage]]
    html: "_Element | None" = None
    tags: Sequence["_Element"] = ()  # what `Span.tags` and `Paragraph.tags` index


def check_cell_count(count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(f"It is over the limit of {MAX_CELLS:,} filled cells. Split it.")


@cache
def column_letters(column: int) -> str:
    """A spreadsheet's name for a column: 1 is A, and 27 is AA."""
    rest, letter = divmod(column - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + letter)
