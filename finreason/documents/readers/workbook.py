"""XLSX workbooks: every visible sheet, with numbers as their formats mean them."""

import io
import logging
import re
import warnings
import zipfile
import zlib
from contextlib import closing
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import Any

import openpyxl
from openpyxl.utils import get_column_letter

from finreason.core.context import when_slow
from finreason.core.errors import InputError
from finreason.core.text import MEGABYTE
from finreason.core.units import CURRENCY_SYMBOLS, SCALE, SCALES
from finreason.documents.blocks import Extracted, Grid, RawFile, Row, Span, check_cell_count
from finreason.documents.labels import clean
from finreason.documents.readers.sheet_formulas import Address, FormulaError, SheetCalculator

logger = logging.getLogger(__name__)

MAX_UNPACKED_BYTES = 100 * MEGABYTE
MAX_POSITIONS = 3_000_000  # rows and cells up to the last that is used, filled or not

_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError),
    *(SyntaxError, LookupError, ValueError, TypeError),  # openpyxl has no error type of its own
)
_QUOTED = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_PADDING = re.compile(r'("[^"]*"|\\.)|[_*].')  # `_%` is a space as wide as a percent sign
_SCALE_SUFFIX = re.compile(rf'[0#],*[ "\\]*((?=[a-z])(?:{SCALE}|[bt]))\b', re.IGNORECASE)


def read(file: RawFile) -> Extracted:
    """A chapter for each visible sheet."""
    data = file.data
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(item.file_size for item in archive.infolist()) > MAX_UNPACKED_BYTES:
                limit = MAX_UNPACKED_BYTES // MEGABYTE
                raise InputError(f"Unpacked, it is over the limit of {limit} MB. Split it.")
        cells, visible = _load(data, results=False)
        formulas = {address for address, cell in cells.items() if cell.data_type == "f"}
        results = _load(data, results=True)[0] if formulas else cells
    except _DAMAGE as error:
        raise InputError("It is damaged, or not an XLSX workbook.") from error
    saved = {address: cell.value for address, cell in results.items()}
    calculator = SheetCalculator(saved, {address: cells[address].value for address in formulas})
    sheets: dict[str, list[Row]] = {name: [] for name in visible}
    last_row = 0
    for (sheet, row), addresses in groupby(cells, key=lambda address: address[:2]):
        if sheet in sheets:
            spans = (_span(a, calculator, cells[a].number_format) for a in addresses)
            place = f"sheet {clean(sheet)}, row {row}"
            sheets[sheet] += [Row((), place)] if row != last_row + 1 else []
            sheets[sheet].append(Row(tuple(span for span in spans if span.text), place, None, row))
        last_row = row
    if calculator.stale:
        sheet, row, column = calculator.stale[0]
        logger.warning(
            "The saved results of %d formulas, such as %s!%s%d, are out of date. "
            "They were worked out again.",
            *(len(calculator.stale), sheet, get_column_letter(column), row),
        )
    return Extracted([[Grid(rows, sheet=name)] for name, rows in sheets.items()])


def _load(data: bytes, *, results: bool) -> tuple[dict[Address, Any], list[str]]:
    """The cells that are filled, and the names of the visible sheets."""
    cells, positions = dict[Address, Any](), 0
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        workbook = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)
        with closing(workbook):
            sheets: list[Any] = workbook.worksheets
            for sheet in sheets:
                progress = when_slow("Reading the sheets", range(sheet.max_row or 0))
                sheet.reset_dimensions()  # files often state their size wrongly
                for row in sheet.iter_rows():
                    next(progress, None)
                    if (positions := positions + 1 + len(row)) > MAX_POSITIONS:
                        raise InputError(
                            f"The cells of {sheet.title} lie too far apart. "
                            "Delete its empty rows and columns."
                        )
                    cells |= {(sheet.title, c.row, c.column): c for c in row if _is_filled(c)}
                    check_cell_count(len(cells))
            return cells, [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]


def _is_filled(cell: Any) -> bool:
    """A formula whose saved result is the empty text has the type `str`."""
    return cell.value is not None or cell.data_type == "str"


def _span(address: Address, calculator: SheetCalculator, number_format: str | None) -> Span:
    sheet, row, column = address
    try:
        value = calculator.value(address)
    except FormulaError as error:
        raise InputError(
            f"The formula in {sheet}!{get_column_letter(column)}{row} has no saved result, and "
            f"{error}. Open the workbook in a spreadsheet program and save it again."
        ) from error
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Span(_print_number(value, number_format or ""), column, column + 1, True)
    if isinstance(value, date):
        value = f"{value:%B} {value.day}, {value.year}"
    return Span(clean("" if value is None else str(value)), column, column + 1)


def _print_number(value: float, number_format: str) -> str:
    """The number in the unit that its format shows, but with all of its stored digits."""
    positive = _PADDING.sub(r"\1", number_format).split(";")[0]
    codes = _QUOTED.sub("", positive)
    thousands = re.search(r"[0#](,+)(?![0#,])", codes)
    shift = (2 if "%" in codes else 0) - 3 * len(thousands[1] if thousands else "")
    number = Decimal(f"{value:.15g}").scaleb(shift)
    if re.match(r'"?\\?F\\?Y', positive):
        return f"FY{number}"
    currency = re.search(rf"(?<!\[)[{CURRENCY_SYMBOLS}]", positive)
    digits = f"{number:,f}" if "#,#" in codes else f"{number:f}"
    scale = _SCALE_SUFFIX.search(positive)
    suffix = "%" if "%" in positive else f" {SCALES[scale[1].lower()]}" if scale else ""
    return f"{currency[0] if currency else ''}{digits}{suffix}"
