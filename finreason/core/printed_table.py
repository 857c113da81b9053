"""A table as its file prints it, and no more: what is needed to show a figure in its place."""

from typing import NamedTuple

from finreason.core.report import Report, ReportTable

_LINES_ABOVE = 3


class PrintedTable(NamedTuple):
    """A fact's `row` and `cell` index `rows`."""

    above: list[str]  # the nearest last
    headings: list[list[str]]  # over each column, the labels' first, from the top down
    rows: list[list[str]]  # each led by its label
    indents: list[int]


def printed_tables(report: Report) -> dict[int, PrintedTable]:
    """By their index in `Report.passages`."""
    passages = enumerate(report.passages)
    return {at: _printed(own) for at, own in passages if isinstance(own, ReportTable) and own.rows}


def _printed(table: ReportTable) -> PrintedTable:
    rows = [[cell.printed for cell in row] for row in table.rows]
    for row, line in zip(rows, table.lines, strict=False):
        row[0] = line.label
    names = [[cell.printed] for cell in table.header] or [[] for _ in rows[0]]
    headings = [names[0], *map(list, table.headings)] if table.headings else names
    indents = [line.indent for line in table.lines] or [0] * len(rows)
    return PrintedTable(list(table.above[-_LINES_ABOVE:]), headings, rows, indents)
