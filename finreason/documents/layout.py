"""Finds the tables among lines of positioned text, as plain text and PDFs give them."""

from collections.abc import Iterator
from itertools import groupby

from finreason.documents.blocks import Block, Grid, Paragraph, Row
from finreason.documents.figures import is_value

_WORDS_IN_A_HEADING = 12
_LINES_IN_A_HEADER = 10


def arrange(lines: list[Row]) -> Iterator[Block]:
    """Grids and paragraphs. A row with no cells is a blank line."""
    in_table = _mark_tables(lines)
    for is_table, run in groupby(zip(in_table, lines, strict=True), key=lambda pair: pair[0]):
        rows = [row for _, row in run]
        if is_table:
            yield Grid(rows)
        else:
            yield from _paragraphs(rows)


def has_values(row: Row) -> bool:
    return any(is_value(span.text) for span in row.spans[1:])


def _mark_tables(lines: list[Row]) -> list[bool]:
    """Each line of figures, with the headings that lead up to it."""
    in_table = [has_values(row) for row in lines]
    for index in [index for index, marked in enumerate(in_table) if marked]:
        for above in range(index - 1, max(-1, index - 1 - _LINES_IN_A_HEADER), -1):
            if in_table[above] or _is_prose(lines[above], lines[index]):
                break
            in_table[above] = True
    return in_table


def _is_prose(row: Row, figures: Row) -> bool:
    longest = max((len(span.text.split()) for span in row.spans), default=0)
    ends_sentence = len(row.spans) == 1 and row.text.endswith((".", "follows:"))
    is_long = longest > _WORDS_IN_A_HEADING and not row.text.startswith("(")
    return ends_sentence or (is_long and row.spans[0].right > figures.spans[1].left)


def _paragraphs(rows: list[Row]) -> Iterator[Paragraph]:
    for _, run in groupby(rows, key=lambda row: bool(row.spans)):
        lines = list(run)
        # Where the text runs in two columns, the left one is read to its end first.
        is_split = 2 * sum(len(line.spans) == 2 for line in lines) > len(lines) > 1
        columns = [slice(1), slice(1, None)] if is_split else [slice(None)]
        text = " ".join(s.text for column in columns for line in lines for s in line.spans[column])
        if text:
            yield Paragraph(text, lines[0].place, lines[0].page)
