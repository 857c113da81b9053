"""CSV and TSV."""

import re
from itertools import chain, pairwise

from finreason.core.context import when_slow
from finreason.core.errors import InputError
from finreason.core.periods import is_period
from finreason.core.text import read_delimited, sniff_delimiter
from finreason.core.units import CURRENCY_SYMBOLS
from finreason.documents.blocks import Extracted, Grid, RawFile, Row, check_cell_count
from finreason.documents.tables.figures import is_amount, is_figure

_SPLIT_NUMBER = re.compile(rf"[-({CURRENCY_SYMBOLS} ]*\d{{1,3}},\d{{3}}(?:\.\d+)?\)?")
_EXCEL_TEXT = re.compile(r'^="(.*)"$')


def read(file: RawFile) -> Extracted:
    text = file.text()
    delimiter = sniff_delimiter(text)
    grid = delimited_grid(read_delimited(text, delimiter), delimiter, first_row=1)
    return Extracted([[grid]])


def delimited_grid(
    records: list[list[str]], delimiter: str, first_row: int, noun: str = "row"
) -> Grid:
    check_cell_count(sum(len(cells) - cells.count("") for cells in records))
    rows, header = [], list[str]()
    widest = max(map(len, records), default=0)
    for number, (cells, below) in enumerate(
        pairwise(chain(when_slow("Reading the rows", records), [[]])), first_row
    ):
        place = f"{noun} {number}"
        cells = [_EXCEL_TEXT.sub(r"\1", cell) if cell[:1] == "=" else cell for cell in cells]
        if any(map(is_amount, reversed(cells))):
            _check_width(cells, header, delimiter, place)
        elif not any(map(is_figure, cells)) and _is_split_sentence(cells, below, widest):
            cells = [f"{delimiter} ".join(filter(None, cells))]
        elif len(cells) > 1 and any(cells):
            lacks_corner = len(cells) == widest - 1 and all(map(is_period, cells))
            header = cells = ["", *cells] if lacks_corner else cells
        rows.append(Row.of(cells, place, number if noun == "row" else None))
    return Grid(rows, delimiter)


def _is_split_sentence(cells: list[str], below: list[str], widest: int) -> bool:
    """A title or a note that was typed without quotes, and so was cut at its commas."""
    if len(cells) < 2 or not cells[0] or any(map(is_period, cells[1:])):
        return False
    heads_figures = any(map(is_amount, below))
    return not heads_figures and (len(cells) < widest or cells[-1].endswith("."))


def _check_width(cells: list[str], header: list[str], delimiter: str, place: str) -> None:
    if delimiter != "," or not header or not any(cells[len(header) :]):
        return
    for pair in map(",".join, pairwise(cells)):
        if _SPLIT_NUMBER.fullmatch(pair):
            raise InputError(
                f"{place.capitalize()} has more cells than the header, so {pair} could be one "
                "number or two. Put quotation marks around numbers that hold commas."
            )
