"""A document's tables of figures, each known as a statement, a schedule or neither."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from finreason.core.periods import is_period
from finreason.core.report import Passage, ReportTable
from finreason.documents.facts.rows import (
    FactRow,
    FactTable,
    RowFigure,
    inherit_headings,
    read_table,
)
from finreason.documents.facts.schedules import mark_schedules
from finreason.documents.facts.statements import mark_statements
from finreason.documents.facts.titles import Surroundings

_CONTENTS = re.compile(r"(?:table of )?contents$|index\b|page$", re.IGNORECASE)
_LEAST_PAGES_LISTED = 6
_MOST_PERIODS = 200
_WORD_START = re.compile(r"(?<=[a-z]{3})(?=[A-Z][a-z]{2})")  # as in `totalRevenue`
_LEAST_FIGURES_IN_A_COLUMN = 4


def read_tables(
    passages: Sequence[Passage], surroundings: Sequence[Surroundings]
) -> list[FactTable]:
    tables = [
        read_table(index, passage, surroundings[index])
        for index, passage in enumerate(passages)
        if isinstance(passage, ReportTable) and passage.rows
    ]
    tables = [table for table in tables if any(table.figures) and not _lists_pages(table)]
    mark_statements(tables)
    for earlier, table in pairwise(tables):
        is_next = table.passage - earlier.passage <= 2 or table.around.runs_on
        if is_next and not (table.source.header or table.statement):
            inherit_headings(table, earlier)
        if table.around.runs_on and not table.statement and _carries_on(table, earlier):
            table.title = earlier.title
            table.statement = "equity" if earlier.statement == "equity" else None
    mark_schedules(tables)
    for table in filter(_has_periods_down, tables):
        _turn(table)
    return tables


def _lists_pages(table: FactTable) -> bool:
    """Whether it is a table of contents."""
    pages = [own.cell.printed for own in table.figures]
    if len(pages) < _LEAST_PAGES_LISTED or not all(
        own.isdecimal() and len(own) < 4 for own in pages
    ):
        return False
    is_named = any(_CONTENTS.match(line) for line in (*table.lines[:3], *chain(*table.headings)))
    return is_named and pages == sorted(pages, key=int) and len(pages) <= len(table.rows)


def _has_periods_down(table: FactTable) -> bool:
    rows = [row for row in table.rows[: _MOST_PERIODS + 1] if row.figures]
    if (
        table.statement
        or table.is_schedule
        or not 1 < len(rows) <= _MOST_PERIODS
        or table.is_of_records
    ):
        return False
    are_periods = all(is_period(own.label) and not own.sections for own in rows[:-1])
    is_named = all(
        own.heading not in ("", "Amount") and not own.column_period.year for own in table.figures
    )
    return are_periods and is_named and bool(rows[-1].period.year) and len(table.headings) < 100


def _turn(table: FactTable) -> None:
    """Make a row of each column, so that it is a line like any other."""
    columns: dict[int, list[RowFigure]] = defaultdict(list)
    for row in table.rows:
        for figure in row.figures:
            columns[figure.place].append(figure)
            figure.row, figure.column, figure.column_period = row.index, row.index, figure.period
    table.headings, table.rows = (), []
    for place, figures in sorted(columns.items()):
        label = _WORD_START.sub(" ", figures[0].heading.replace("_", " "))
        table.rows.append(FactRow(place, label, (), figures))
        for figure in figures:
            figure.heading = ""


def _carries_on(table: FactTable, earlier: FactTable) -> bool:
    """The same columns for another period, or on the next page, with no heading between."""
    names = [{own.heading for own in each.figures} for each in (table, earlier)]
    is_headed = table.around.heading != earlier.around.heading and table.title != table.around.note
    return not is_headed and names[0] == names[1] and (any(names[0]) or not table.source.header)


def undated_columns(tables: Sequence[FactTable]) -> Iterator[str]:
    """A warning for each column of a statement that has no period, while another has one."""
    for table in (own for own in tables if own.statement not in (None, "equity")):
        undated = [
            own
            for own in table.figures
            if not (own.period.year or own.period.is_trailing or own.heading)
            and own.unit.scale != "%"
        ]
        if any(own.period.year for own in table.figures):
            for place in sorted({own.place for own in undated}):
                column = [own.cell for own in undated if own.place == place]
                if len(column) >= _LEAST_FIGURES_IN_A_COLUMN:
                    yield (
                        f'In "{table.title}" ({column[0].place}), no period was found over the '
                        f"column that begins with {column[0].printed}, so it answers for none."
                    )
