"""The one writer of CSV files and workbooks. Text stays text: no formula, and no terminal code."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TextIO

from finreason.core.errors import InputError
from finreason.core.files import atomic_path

SUFFIXES = (".xlsx", ".csv")

_MAX_ROWS, _MAX_COLUMNS, _MAX_CHARACTERS, _MAX_TITLE = 1_048_576, 16_384, 32_767, 31  # Excel's
# What a terminal would obey, or XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]|\r(?!\n)")
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?%?")
# Spreadsheets in many locales start a new cell at a semicolon, whatever the file's delimiter.
_FORMULA_START = re.compile(r"^(?=\s*[=+\-@]|[\t\r])|(?<=[;\t\n])(?=[ \"]*[=+\-@])")


@dataclass(frozen=True)
class SheetCell:
    """A value with more than a CSV file can keep."""

    value: object = None
    formula: str = ""  # finreason's own, never a user's text. `value` is its result.
    number_format: str = ""
    bold: bool = False
    indent: int = 0
    wrap: bool = False
    note: str = ""
    right: bool = False  # for text over a column of numbers


@dataclass(frozen=True)
class Worksheet:
    """A cell is text, a number, None or a SheetCell."""

    title: str
    rows: Sequence[Sequence[object]]
    widths: Mapping[int, float] = field(default_factory=dict)  # in characters, by column from 0
    frozen: tuple[int, int] = (1, 0)  # rows and columns that stay in view


def write_csv(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    csv.writer(file, lineterminator="\n").writerows(map(_csv_cell, row) for row in rows)


def write_sheets(path: Path, sheets: Sequence[Worksheet]) -> None:
    """A workbook, or by the suffix a CSV file of the sheets' rows, one sheet after another."""
    with atomic_path(path) as temporary:
        if path.suffix.lower() == ".xlsx":
            temporary.write_bytes(workbook_bytes(sheets))
            return
        with temporary.open("w", encoding="utf-8-sig", newline="") as file:  # for Excel
            write_csv(file, (row for sheet in sheets for row in sheet.rows))


def workbook_bytes(sheets: Sequence[Worksheet]) -> bytes:
    from xlsxwriter import Workbook

    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as workbook:

        @cache
        def style(number_format: str, bold: bool, indent: int, wrap: bool, right: bool) -> object:
            chosen = {"num_format": printable(number_format) or "General", "valign": "top"}
            chosen |= {"align": "right"} if right else {}
            return workbook.add_format(chosen | {"bold": bold, "indent": indent, "text_wrap": wrap})

        for sheet, title in zip(sheets, sheet_titles(own.title for own in sheets), strict=True):
            _check_size(sheet)
            tab = workbook.add_worksheet(title)
            tab.freeze_panes(*sheet.frozen)
            for column, width in sheet.widths.items():
                tab.set_column(column, column, width)
            for row, values in enumerate(sheet.rows):
                for column, value in enumerate(values):
                    cell = value if isinstance(value, SheetCell) else SheetCell(value)
                    look = style(cell.number_format, cell.bold, cell.indent, cell.wrap, cell.right)
                    _write_cell(tab, (row, column), cell, look)
    return file.getvalue()


def sheet_titles(wanted: Iterable[str]) -> list[str]:
    """As the workbook will have them, for formulas that name another sheet."""
    titles: dict[str, str] = {}
    for text in wanted:
        title = stem = re.sub(r"[][:*?/\\\s]", " ", printable(text))[:_MAX_TITLE].strip("' ")
        number = 1
        while not title or title.lower() in titles:
            number += 1
            title = f"{stem[: _MAX_TITLE - 5]} {number}".strip()
        titles[title.lower()] = title
    return list(titles.values())


def printable(text: str) -> str:
    """With each character that cannot be shown spelled out, as in `\\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def _csv_cell(value: object) -> object:
    value = value.value if isinstance(value, SheetCell) else value
    if not isinstance(value, str) or _PLAIN_NUMBER.fullmatch(value):
        return value
    return _FORMULA_START.sub("'", printable(value))


def _check_size(sheet: Worksheet) -> None:
    if len(sheet.rows) > _MAX_ROWS or any(len(row) > _MAX_COLUMNS for row in sheet.rows):
        raise InputError(
            f"A sheet holds {_MAX_ROWS:,} rows and {_MAX_COLUMNS:,} columns. Write a .csv file."
        )


def _write_cell(tab: Any, place: tuple[int, int], cell: SheetCell, look: object) -> None:
    value = cell.value
    if not isinstance(value, int | float) or not math.isfinite(value):
        value = "" if value is None else _fitted(str(value))
    if cell.formula:
        tab.write_formula(*place, cell.formula, look, value)
    elif isinstance(value, str) and value:
        tab.write_string(*place, value, look)
    else:
        tab.write(*place, value, look)
    if cell.note:
        tab.write_comment(*place, _fitted(cell.note), {"x_scale": 3, "y_scale": 1.5})


def _fitted(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _MAX_CHARACTERS else text[: _MAX_CHARACTERS - 1] + "…"
