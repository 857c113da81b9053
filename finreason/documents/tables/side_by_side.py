"""Parts tables that stand side by side, and so share their rows."""

import math
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

from finreason.core.periods import is_period
from finreason.documents.blocks import Grid, Row, Span
from finreason.documents.tables.figures import is_amount, is_value

_ROWS_LOOKED_AT = 200
_INDENT = 0.05  # of a grid's width, by which the labels of one table may differ


def side_by_side(grid: Grid) -> list[Grid]:
    """A grid for each table, cut where a second column of labels begins."""
    rows = [row for row in grid.rows[:_ROWS_LOOKED_AT] if row.spans]
    labels: dict[float, list[str]] = defaultdict(list)
    for row in (row for row in rows if len(row.spans) > 3):
        for before, label, after in zip(row.spans[1:], row.spans[2:], row.spans[3:], strict=False):
            if _is_label(label) and is_value(before.text) and _starts_figures(after):
                labels[label.left].append(label.text)
    if not labels:
        return [grid]
    reach = _INDENT * max(row.spans[-1].right for row in rows)
    cuts: list[float] = []
    for left in sorted(labels):
        names = [name for at, own in labels.items() if 0 <= at - left <= reach for name in own]
        is_new = len(names) > 1 and not (cuts and left - cuts[-1] <= reach)
        if is_new and (
            _follows_empty_column(grid, rows, left) or _has_own_header(rows, left, names)
        ):
            cuts.append(left - 0.5)
    return [
        replace(grid, rows=[_between(row, left, right) for row in grid.rows])
        for left, right in pairwise([-math.inf, *cuts, math.inf])
    ]


def _is_label(span: Span) -> bool:
    return span.text[0].isalpha() and not (is_value(span.text) or is_period(span.text))


def _starts_figures(span: Span) -> bool:
    return is_amount(span.text) or span.text in "$€£"


def _follows_empty_column(grid: Grid, rows: list[Row], left: float) -> bool:
    is_sheet = bool(grid.sheet or grid.delimiter)
    return is_sheet and all(span.left != left - 1 for row in rows for span in row.spans)


def _has_own_header(rows: list[Row], left: float, names: list[str]) -> bool:
    """A column of words within one table repeats itself, or follows another such column."""
    if len(set(names)) < max(3, 0.8 * len(names)):
        return False
    sides = [
        ([s for s in r.spans if s.left < left - 0.5], [s for s in r.spans if s.left >= left - 0.5])
        for r in rows
    ]
    worded = sum(len(own) > 2 and _is_label(own[1]) and is_value(own[-1].text) for own, _ in sides)
    is_dated_twice = any(
        all(side and is_period(side[-1].text) for side in pair) for pair in sides[:10]
    )
    return is_dated_twice and 2 * worded < len(names)


def _between(row: Row, left: float, right: float) -> Row:
    return row.with_spans(span for span in row.spans if left <= span.left < right)
