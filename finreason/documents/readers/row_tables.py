"""Some accounting programs write a statement's header, or each of its rows, as an HTML table."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from lxml import etree

from finreason.core.periods import is_period
from finreason.documents.blocks import Grid, Row, Span
from finreason.documents.readers.layout import has_values
from finreason.documents.tables.figures import is_amount

_WIDTH = re.compile(r"(?:^|(?<![-\w])width\s*:\s*)(\d+(?:\.\d+)?)")
_MOST_HEADER_ROWS = 4


class HtmlTable(NamedTuple):
    element: etree._Element
    rows: list[Row]


def grids_of(tables: Sequence[HtmlTable]) -> Iterator[Grid]:
    """`tables` have nothing between them."""
    waiting: list[HtmlTable] = []
    for table in tables:
        filled = [row for row in table.rows if row.spans]
        if len(filled) <= 1 or _is_header(filled):
            waiting.append(table)
            continue
        is_headed = waiting and _is_header(waiting[-1].rows) and not _is_header(filled[:2])
        yield from (
            _stacked([*waiting, table]) if is_headed else [*_stacked(waiting), Grid(table.rows)]
        )
        waiting = []
    yield from _stacked(waiting)


def _is_header(rows: list[Row]) -> bool:
    texts = [span.text for row in rows for span in row.spans]
    is_short = sum(bool(row.spans) for row in rows) <= _MOST_HEADER_ROWS
    return is_short and any(map(is_period, texts)) and not any(map(is_amount, texts))


def _stacked(tables: Sequence[HtmlTable]) -> list[Grid]:
    """By the cells' widths. Where those are not given, the last cells stand under one another."""
    if len(tables) < 2 or sum(has_values(row) for own in tables for row in own.rows) < 2:
        return [Grid(own.rows) for own in tables]
    widths = [_widths(own.element) for own in tables]
    is_measured = all(all(own) for own in widths if len(own) > 1)
    most, rows = max(map(len, widths)), list[Row]()
    for table, own in zip(tables, widths, strict=True):
        edges = [0, *accumulate(own)] if is_measured else [0, *range(most - len(own) + 1, most + 1)]
        for row in table.rows:
            spans = (
                [_placed(span, edges, is_measured) for span in row.spans]
                if len(own) > 1
                else row.spans
            )
            rows.append(Row(tuple(spans), rows[0].place if rows else row.place))
    return [Grid(rows)]


def _widths(table: etree._Element) -> list[float]:
    """Of its columns; 0 where one is not given."""
    widths: list[float] = []
    for cell in max(table.xpath("tr | */tr"), key=len, default=()):
        found = _WIDTH.search(cell.get("width") or cell.get("style", ""))
        count = (
            int(span[0]) if (span := re.fullmatch(r"[1-9][0-9]?", cell.get("colspan", ""))) else 1
        )
        widths += [float(found[1]) / count if found else 0] * count
    return widths


def _placed(span: Span, edges: Sequence[float], is_measured: bool) -> Span:
    left, right = (edges[min(int(at), len(edges) - 1)] for at in (span.left, span.right))
    if not is_measured:
        return span._replace(left=left, right=right if left else 1)
    inset = (right - left) / 5  # as the edges of two tables' cells seldom quite agree
    return span._replace(left=left and left + inset, right=right - inset)
