"""Plain text, whose tables may be delimited or lined up with spaces."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from finreason.core.errors import InputError
from finreason.core.periods import is_period
from finreason.core.text import DELIMITERS, read_delimited
from finreason.documents.blocks import Block, Extracted, RawFile, Row, Span
from finreason.documents.labels import clean
from finreason.documents.readers.delimited import delimited_grid
from finreason.documents.readers.layout import arrange, has_values
from finreason.documents.tables.figures import is_value, is_year

_RULE = re.compile(r"[\s|+:]*+[-=_]{3}[-=_\s|+:]*|\s*(?:</?[A-Z]+>\s*)+")
_TYPED_TABLE_TAG = re.compile(
    r"</?(?:TABLE|CAPTION|S|C|F[N\d]|PAGE)>", re.I
)  # of filings before 2001
_DOT_LEADER = re.compile(r"(?:\. ?){3,}")
_ALIGNED_CELL = re.compile(r"\S+(?: \S+)*")
_LONGEST_ROW = 20_000
_LINES_WITHIN_A_TABLE = 4


def read(file: RawFile) -> Extracted:
    return Extracted([read_plain(file.text())])


def read_plain(text: str) -> list[Block]:
    text = _TYPED_TABLE_TAG.sub(lambda tag: " " * len(tag[0]), text)
    lines = ["" if _RULE.fullmatch(line) else line for line in text.split("\n")]
    delimiters = _delimiters(lines)
    blocks: list[Block] = []
    for found, run in groupby(range(len(lines)), key=delimiters.__getitem__):
        indices = list(run)
        if found:
            records = [_split(lines[index], found) for index in indices]
            blocks.append(delimited_grid(records, found, indices[0] + 1, "line"))
        else:
            blocks += arrange([_aligned(lines[index], index + 1) for index in indices])
    return blocks


def _aligned(line: str, number: int) -> Row:
    line = _DOT_LEADER.sub(lambda dots: " " * len(dots[0]), line.expandtabs())
    spans = (Span(clean(cell[0]), *cell.span()) for cell in _ALIGNED_CELL.finditer(line))
    return Row(tuple(span for span in spans if span.text), f"line {number}")


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return _split_figures_off(line)
    try:
        return next(iter(read_delimited(line, delimiter)), [])
    except InputError:  # prose need not close its quotation marks on the same line
        return [line]


def _split_figures_off(line: str) -> list[str]:
    """`Net sales $ 1,200 1,000`, as a table looks once it is copied out of a PDF."""
    words = line.replace("$ ", "$").split()
    figures = list(takewhile(is_value, reversed(words)))[::-1]
    label = words[: len(words) - len(figures)]
    if figures and is_year(figures[0]) and not all(map(is_year, figures)):
        label.append(figures.pop(0))  # `Balance at December 31, 2024`
    return [" ".join(label), *figures] if len(figures) > 1 else [line]


def _delimiters(lines: list[str]) -> list[str | None]:
    """For each line, the delimiter of the table that it belongs to."""
    found = [next(_row_delimiters(line), None) for line in lines]
    rows = [(index, delimiter) for index, delimiter in enumerate(found) if delimiter]
    for index, delimiter in rows:
        above = range(index - 1, max(-1, index - 2 - _LINES_WITHIN_A_TABLE), -1)
        for line in above:
            if found[line] == delimiter:  # sections and blank lines between two rows
                found[line:index] = [delimiter] * (index - line)
            if found[line] or lines[line].rstrip().endswith((".", "follows:")):
                break
            if delimiter in lines[line] and (delimiter != "," or ", " not in lines[line]):
                found[line:index] = [delimiter] * (index - line)
    # One line alone is a sentence that happens to end in numbers.
    padded = [None, *found, None]
    return [d if d in (padded[i], padded[i + 2]) else None for i, d in enumerate(found)]


def _row_delimiters(line: str) -> Iterator[str]:
    """The delimiters that cut a line into a label and cells that are mostly figures."""
    for delimiter in f"{DELIMITERS} " if len(line) <= _LONGEST_ROW else "":
        if delimiter not in line or (delimiter in ", " and has_values(_aligned(line, 0))):
            continue
        cells = [clean(cell) for cell in _split(line.strip("| "), delimiter)[1:] if cell]
        if delimiter == "," and len(_split_figures_off(line)) > 1:
            continue  # its commas mark thousands
        figures = sum(is_value(cell) or is_period(cell) for cell in cells)
        if figures and (delimiter in "\t|" or 2 * figures > len(cells)):
            yield delimiter
