"""A spreadsheet may hold tables side by side, with an empty column between them."""

from collections import Counter
from dataclasses import replace

from finreason.core.periods import is_period
from finreason.documents.blocks import Block, Grid, Row
from finreason.documents.tables.figures import is_amount, is_value


def side_by_side(sheet: Grid) -> list[Block]:
    """A grid for each table, cut where a second column of labels follows an empty column."""
    filled = {span.left for row in sheet.rows for span in row.spans}
    labels = Counter(
        label.left
        for row in sheet.rows
        for before, label, after in zip(row.spans, row.spans[1:], row.spans[2:], strict=False)
        if label.left - 1 not in filled
        and is_value(before.text)
        and not (is_value(label.text) or is_period(label.text))
        and is_amount(after.text)
    )
    cuts = sorted(column for column, rows in labels.items() if rows > 1)
    if not cuts:
        return [sheet]
    return [
        replace(sheet, rows=[_between(row, left, right) for row in sheet.rows])
        for left, right in zip([0, *cuts], [*cuts, max(filled) + 1], strict=True)
    ]


def _between(row: Row, left: float, right: float) -> Row:
    return row.with_spans(span for span in row.spans if left <= span.left < right)
