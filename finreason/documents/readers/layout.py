"""Finds the tables among lines of positioned text, as plain text and PDFs give them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from finreason.documents.blocks import Block, Grid, Paragraph, Row
from finreason.documents.labels import names_statement
from finreason.documents.tables.figures import is_value, is_year

_WORDS_IN_A_HEADING = 12
_LINES_IN_A_HEADER = 10
_WORDS_IN_A_LINE = 6
_MOST_WORDS = 2_000
_STOP = re.compile(r"(?<=[a-z\d)%]{2}\.) (?=[A-Z])")
_NO_STOP = re.compile(r"[a-z,\d%]$")
_AN_AMOUNT = re.compile(r"[$£€]\d|\d[\d,.]*(?:%| [mb]illion)")
_SHORT_LINE = 0.65  # of its paragraph's longest
_UNFINISHED = re.compile(r"(?:,|\b(?:of|and|the|in|to|for))$", re.IGNORECASE)


def arrange(lines: list[Row]) -> Iterator[Block]:
    """Grids and paragraphs. A row with no cells is a blank line."""
    in_table = _mark_tables(lines)
    for is_table, run in groupby(zip(in_table, lines, strict=True), key=lambda pair: pair[0]):
        rows = [row for _, row in run]
        if is_table:
            yield from _grids(rows)
        else:
            yield from _whole_sentences(_paragraphs(rows))


def _grids(rows: list[Row]) -> Iterator[Grid]:
    """Statements follow one another with no prose between, and their columns need not line up."""
    start, after_figures = 0, 0
    for index, row in enumerate(rows):
        if has_values(row) and not all(is_year(span.text) for span in row.spans[1:]):
            after_figures = index + 1
        elif after_figures > start and names_statement(row.text):
            yield Grid(rows[start:after_figures], is_laid_out=True)
            start = after_figures
        if index > start >= after_figures and len(row.spans) == 1 and names_statement(row.text):
            yield Grid(rows[start:index], is_laid_out=True)  # nothing over a title heads a column
            start = index
    yield Grid(rows[start:], is_laid_out=True)


def has_values(row: Row) -> bool:
    return any(is_value(span.text) for span in row.spans[1:])


def _mark_tables(lines: list[Row]) -> list[bool]:
    """Each line of figures, with the headings that lead up to it."""
    in_table = [has_values(row) for row in lines]
    for index in [index for index, marked in enumerate(in_table) if marked]:
        for above in range(index - 1, max(-1, index - 1 - _LINES_IN_A_HEADER), -1):
            if in_table[above] or _is_prose(lines[above], lines[index]):
                break
            if above and _ends_paragraph(lines[above - 1], lines[above], lines[index]):
                break
            in_table[above] = True
    return in_table


def _is_prose(row: Row, figures: Row) -> bool:
    longest = max((len(span.text.split()) for span in row.spans), default=0)
    ends_sentence = len(row.spans) == 1 and row.text.endswith((".", "follows:"))
    is_long = longest > _WORDS_IN_A_HEADING and not row.text.startswith("(")
    return ends_sentence or (is_long and row.spans[0].right > figures.spans[1].left)


def _ends_paragraph(before: Row, row: Row, figures: Row) -> bool:
    """A short last line, such as `ended May 31:`, belongs to its sentence and not to the table."""
    runs_on = len(before.spans) == len(row.spans) == 1 and not before.text.endswith((".", ":", ")"))
    return runs_on and row.text.endswith(":") and _is_prose(before, figures)


def _paragraphs(rows: list[Row]) -> Iterator[Paragraph]:
    for _, run in groupby(rows, key=lambda row: bool(row.spans)):
        lines = list(run)
        # Where the text runs in two columns, the left one is read to its end first.
        is_split = 2 * sum(len(line.spans) == 2 for line in lines) > len(lines) > 1
        columns = [slice(1), slice(1, None)] if is_split else [slice(None)]
        texts = [" ".join(s.text for s in line.spans[own]) for own in columns for line in lines]
        for text in _cut_after_short_lines(list(filter(None, texts))):
            yield Paragraph(text, lines[0].place, lines[0].page)


def _whole_sentences(paragraphs: Iterable[Paragraph]) -> list[Paragraph]:
    """Join a sentence that was cut by wide spacing, or by the end of a column or a page."""
    whole: list[Paragraph] = []
    for own in paragraphs:
        last = whole[-1] if whole else None
        if not (last and _is_cut(last.text, own.text)):
            whole.append(own)
        elif last.page == own.page:
            whole[-1] = replace(last, text=f"{last.text} {own.text}")
        else:  # the sentences after it stay on their own page
            end = _STOP.search(own.text)
            cut = end.end() if end else len(own.text)
            whole[-1] = replace(last, text=f"{last.text} {own.text[:cut]}")
            whole += [replace(own, text=own.text[cut:])] if end else []
    return whole


def _is_cut(upper: str, lower: str) -> bool:
    if not _WORDS_IN_A_LINE <= upper.count(" ") < _MOST_WORDS or not _NO_STOP.search(upper[-3:]):
        return False
    goes_on = lower[:2].islower() and lower[1:2] not in ".)"
    return goes_on or bool(
        _AN_AMOUNT.match(lower) or (" " in lower[:30] and _UNFINISHED.search(upper[-6:]))
    )


def _cut_after_short_lines(lines: list[str]) -> Iterator[str]:
    """A heading is often set with no more space under it than any other line has."""
    start, full = 0, _SHORT_LINE * max(map(len, lines), default=0)
    for end, (line, following) in enumerate(pairwise([*lines, ""]), 1):
        is_whole = len(line) < full and not _UNFINISHED.search(line[-6:])
        is_whole = is_whole or (
            line.endswith(".") and len(following) < full and _is_title(following)
        )
        if not following or (is_whole and following[0].isupper()):
            yield " ".join(lines[start:end])
            start = end


def _is_title(line: str) -> bool:
    return line[-1:].isalpha() and all(word[0].isupper() for word in line.split() if len(word) > 3)
