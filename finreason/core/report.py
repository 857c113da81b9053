"""A user's report: its sentences and tables as printed, and the pages that a model reads."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from finreason.core.numbers import Number, find_numbers, unit_beside
from finreason.core.page import Page, Quantity, text_fact
from finreason.core.periods import NUMERIC_DATE, is_period
from finreason.core.units import NO_UNIT, Unit

SENTENCES_BESIDE_TABLE = 20
ROWS_PER_PAGE = 80
MOST_PERIODS_TO_TURN = 20

# What a cell counts, where its own signs or its labels say. A price is for one of anything.
Counted = Literal["", "money", "not money", "percent", "shares", "per share", "price", "number"]

_PLAIN = re.compile(r"-?[0-9]{1,13}(?:\.[0-9]+)?")
_REFERENCE = re.compile(
    r"\b(?:notes?|items?|pages?|form|section|table|exhibit|level|ASC|ASU|IFRS|IAS|topic)\s$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Figure:
    """A quantity as a reader would cite it. `row` and `column` are None in prose."""

    value: float
    text: str
    row: str | None
    column: str | None
    source: str
    unit: Unit


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    place: str  # `page 12`, `line 4`
    page: int | None = None
    tags: tuple[int, ...] = ()  # its inline XBRL figures, numbered in the order of the file
    heading: str = ""  # its words without their number, if it is a heading
    opens_note: bool = False  # as `Note 4. Leases` does

    def cite(self, number: Number) -> Figure:
        printed, unit = self.text[number.start : number.end], unit_beside(self.text, number)
        return Figure(_value(number), printed, None, None, f'{self.place}: "{self.text}"', unit)

    def figures(self) -> Iterator[Figure]:
        undated = NUMERIC_DATE.sub(lambda date: " " * len(date[0]), self.text)
        for quantity in text_fact("", undated).quantities:
            start = quantity.number.start
            if not (quantity.is_date or _REFERENCE.search(self.text, max(0, start - 10), start)):
                yield self.cite(quantity.number)


@dataclass(slots=True, unsafe_hash=True)  # a frozen one takes four times as long to make
class Cell:
    text: str  # as a model reads it: `(1.234,5)` has become `-1234.5`, and a dash `0`
    printed: str
    row: str
    column: str
    place: str
    unit: Unit
    page: int | None = None
    sheet: str = ""
    address: str = ""  # `B7`, in a workbook or a CSV file
    tags: tuple[int, ...] = ()  # its inline XBRL figures, numbered in the order of the file
    counts: Counted = ""

    def cite(self, number: Number) -> Figure:
        return self._figure(_value(number), unit_beside(self.text, number).within(self.unit))

    def _figure(self, value: float, unit: Unit) -> Figure:
        source = f'{self.place}: "{self.row}"' + (f' under "{self.column}"' if self.column else "")
        return Figure(value, self.printed, self.row, self.column, source, unit)

    def figures(self) -> Iterator[Figure]:
        if _PLAIN.fullmatch(self.text) and self.printed[-1].isdigit():  # as most are
            yield self._figure(float(self.text), self.unit)
            return
        numbers = find_numbers(self.text)
        if any(character.isalpha() for character in self.text) or len(numbers) > 1:
            dated = text_fact("", self.text).quantities
            numbers = [] if is_period(self.text) else [q.number for q in dated if not q.is_date]
        if any(character.isdigit() for character in self.printed):
            yield from map(self.cite, numbers)


Cells = tuple[Cell, ...]


@dataclass(frozen=True, slots=True)
class Line:
    """How a row stands in its table."""

    label: str  # as printed, without its section's name in front
    section: str
    indent: int  # 0 at the margin, then 1, 2 and so on


@dataclass(frozen=True)
class ReportTable:
    """Rows of equal length, each led by its label. `header` is empty where there is none."""

    header: Cells
    rows: tuple[Cells, ...]
    above: tuple[str, ...] = ()  # what is printed over it, nearest last
    headings: tuple[tuple[str, ...], ...] = ()  # over each column of values, from the top down
    lines: tuple[Line, ...] = ()  # one for each row
    unit: Unit = NO_UNIT

    def figures(self) -> Iterator[Figure]:
        return (figure for row in self.rows for cell in row[1:] for figure in cell.figures())

    def with_periods_across(self) -> "ReportTable":
        """The table with its periods as columns, so that both layouts give the same answers."""
        if (
            1 < len(self.rows) <= MOST_PERIODS_TO_TURN
            and all(is_period(row[0].text) for row in self.rows)
            and any(cell.text and not is_period(cell.text) for cell in self.header[1:])
        ):
            header, *rows = zip(self.header, *self.rows, strict=True)
            return ReportTable(header, tuple(rows))
        return self


@dataclass(frozen=True)
class ReportPage(Page):
    """A Page that can say where in the report each of its quantities stands."""

    sentences: tuple[Sentence, ...]
    origin: ReportTable

    @classmethod
    def of(
        cls, before: Sequence[Sentence], table: ReportTable, after: Sequence[Sentence]
    ) -> "ReportPage":
        return cls(
            tuple(sentence.text for sentence in before),
            tuple(tuple(cell.text for cell in row) for row in (table.header, *table.rows) if row),
            tuple(sentence.text for sentence in after),
            (*before, *after),
            table,
        )

    @cached_property
    def has_header(self) -> bool:
        return bool(self.origin.header)

    def cell(self, row: int, column: int) -> Cell:
        rows = (self.origin.header, *self.origin.rows) if self.has_header else self.origin.rows
        return rows[row][column]

    def cite(self, quantity: Quantity) -> Figure:
        if quantity.row is None or quantity.column is None:
            return self.sentences[int(quantity.fact.removeprefix("text_"))].cite(quantity.number)
        cell = self.cell(quantity.row, quantity.column)
        numbers = find_numbers(cell.text)
        return cell.cite(next(n for n in numbers if n.literal == quantity.number.literal))


Passage = Sentence | ReportTable
_NO_TABLE = ReportTable((), ())


@dataclass(frozen=True)
class Report:
    """Passages in reading order, in chapters that no page may span: sheets, or FinQA's records."""

    format: str
    chapters: tuple[tuple[Passage, ...], ...]

    @property
    def passages(self) -> list[Passage]:
        return [passage for chapter in self.chapters for passage in chapter]

    def figures(self) -> Iterator[Figure]:
        found = (figure for passage in self.passages for figure in passage.figures())
        return (figure for figure in found if math.isfinite(figure.value))

    @cached_property
    def pages(self) -> tuple[ReportPage, ...]:
        """A page for each table with the prose around it, and pages for prose far from any."""
        return tuple(page for chapter in self.chapters for page in _paginate(chapter))


def _paginate(passages: Sequence[Passage]) -> Iterator[ReportPage]:
    near = SENTENCES_BESIDE_TABLE
    tables = [passage for passage in passages if isinstance(passage, ReportTable)]
    gaps: list[list[Sentence]] = [[]]
    for passage in passages:
        if isinstance(passage, Sentence):
            gaps[-1].append(passage)
        else:
            gaps.append([])
    for index, gap in enumerate(gaps):
        far = gap[near if index else 0 : -near if index < len(tables) else None]
        for start in range(0, len(far), 2 * near):
            yield ReportPage.of(far[start : start + 2 * near], _NO_TABLE, ())
        if index < len(tables):
            table = tables[index].with_periods_across()
            for start in range(0, len(table.rows), ROWS_PER_PAGE):
                part = ReportTable(table.header, table.rows[start : start + ROWS_PER_PAGE])
                yield ReportPage.of(gap[-near:], part, gaps[index + 1][:near])


def _value(number: Number) -> float:
    """Without the noise that dividing a percentage by 100 leaves in the last digit."""
    return float(f"{number.value:.15g}")
