"""A page of a report, and the one way to cut it into facts and quantities.

Every table row is worded by `_row_fact`, in training and in prediction alike: wording gold rows
differently from the rest is how FinQA's first published scores leaked their labels.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from finreason.core.numbers import Number, find_numbers, looks_like_year
from finreason.core.periods import MONTH
from finreason.core.units import CURRENCY_SYMBOLS

QUESTION_KEY = "question"

Table = tuple[tuple[str, ...], ...]

_AFTER_MONTH = re.compile(rf"\b{MONTH}\s?\.?\s$", re.IGNORECASE)
_BEFORE_MONTH = re.compile(rf"\s{MONTH}\b(?<!may)", re.IGNORECASE)
_AFTER_CURRENCY = re.compile(rf"[{CURRENCY_SYMBOLS}]\s?$")
_LETTER = re.compile(r"[^\W\d]")


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number where it stands. Its offsets are into the text of the fact that `fact` names."""

    number: Number
    fact: str
    row: int | None = None
    column: int | None = None  # 0 is the row's label
    is_date: bool = False  # a year, or a day of a month

    @property
    def is_cell(self) -> bool:
        return bool(self.column)


@dataclass(frozen=True, slots=True)
class Fact:
    """A sentence or a table row. Keys are FinQA's: `text_3`, `table_2`."""

    key: str
    text: str
    quantities: tuple[Quantity, ...]
    row: int | None = None


@dataclass(frozen=True)
class Page:
    """Sentences around one table, which may be empty. The table's first column labels its rows."""

    before: tuple[str, ...]
    table: Table
    after: tuple[str, ...]

    @cached_property
    def has_header(self) -> bool:
        """False when the first row already holds figures, as a roll-forward's often does."""
        return bool(self.table) and not any(_is_figure(cell) for cell in self.table[0][1:])

    def header(self, column: int) -> str:
        return self.table[0][column] if self.has_header and column < len(self.table[0]) else ""

    @cached_property
    def facts(self) -> tuple[Fact, ...]:
        """Every sentence and row, in reading order."""
        sentences = [
            text_fact(f"text_{index}", sentence)
            for index, sentence in enumerate(self.before + self.after)
        ]
        rows = [self._row_fact(row) for row, cells in enumerate(self.table) if cells]
        return (*sentences[: len(self.before)], *rows, *sentences[len(self.before) :])

    @cached_property
    def _short_headers(self) -> dict[int, str]:
        """Headers without the opening words that they all share, but for years."""
        words = [cell.split() for cell in self.table[0][1:]] if self.has_header else []
        shared = 0
        while len(words) > 1 and all(
            own[shared + 1 :] and own[shared] == words[0][shared] for own in words
        ):
            shared += 1
        return {
            column: " ".join([*filter(looks_like_year, own[:shared]), *own[shared:], ""])
            for column, own in enumerate(words, 1)
        }

    def _row_fact(self, row: int) -> Fact:
        """Word a row as `label : header cell ; header cell`."""
        key, text = f"table_{row}", ""
        quantities: list[Quantity] = []
        is_header = row == 0 and self.has_header
        for column, cell in enumerate(self.table[row]):
            if column:
                text += " : " if column == 1 else " ; "
                text += self._short_headers.get(column, "") if row else ""
            # In the table's body a lone 2015 is an amount, not a year.
            is_amount = column > 0 and not is_header and not _LETTER.search(cell)
            for number in find_numbers(cell):
                placed = Number(number.literal, number.start + len(text), number.end + len(text))
                is_date = not is_amount and _is_date(cell, number)
                quantities.append(Quantity(placed, key, row, column, is_date))
            text += cell
        return Fact(key, text, tuple(quantities), row)


def text_fact(key: str, text: str) -> Fact:
    numbers = find_numbers(text)
    return Fact(key, text, tuple(Quantity(n, key, is_date=_is_date(text, n)) for n in numbers))


def _is_date(text: str, number: Number) -> bool:
    printed, before = (
        text[number.start : number.end],
        text[max(0, number.start - 12) : number.start],
    )
    if _AFTER_CURRENCY.search(before):
        return False
    if printed.isdigit() and len(printed) <= 2:
        return bool(_AFTER_MONTH.search(before) or _BEFORE_MONTH.match(text, number.end))
    return looks_like_year(printed)


def _is_figure(cell: str) -> bool:
    numbers = find_numbers(cell)
    return len(numbers) == 1 and not _LETTER.search(cell) and not _is_date(cell, numbers[0])
