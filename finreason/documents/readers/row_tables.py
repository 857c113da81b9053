"""Lines up HTML tables of one row each, whose cells need not be alike, as the rows of one."""

import re
from collections.abc import Sequence
from itertools import accumulate

from lxml import etree

from finreason.documents.blocks import Grid, Row

_WIDTH = re.compile(r"(?:^|(?<![-\w])width\s*:\s*)(\d+(?:\.\d+)?)")


def stacked(tables: Sequence[tuple[etree._Element, list[Row]]]) -> Grid:
    """By the cells' widths. Where those are not given, the last cells stand under one another."""
    cells = [table.xpath("(tr | */tr)[normalize-space()][1]/*") for table, _ in tables]
    widths = [list(map(_width, own)) for own in cells]
    is_measured = all(all(own) for own in widths if len(own) > 1)
    most, place = max(map(len, cells)), next(rows[0].place for _, rows in tables if rows)
    lined_up = []
    for (_, rows), own in zip(tables, widths, strict=True):
        edges = [0, *accumulate(own)] if is_measured else [0, *range(most - len(own) + 1, most + 1)]
        for row in rows:
            spans = row.spans
            if len(own) > 1 and all(span.right == span.left + 1 <= len(own) for span in spans):
                placed = ((span, int(span.left)) for span in spans)
                spans = tuple(
                    span._replace(left=edges[at], right=edges[at + 1] if at or is_measured else 1)
                    for span, at in placed
                )
            lined_up.append(Row(spans, place))
    return Grid(lined_up)


def _width(cell: etree._Element) -> float:
    found = _WIDTH.search(cell.get("width") or cell.get("style", ""))
    return float(found[1]) if found else 0
