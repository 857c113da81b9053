"""A document's tables of figures, each known as a statement, a schedule or neither."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from finreason.core.report import Passage, ReportTable
from finreason.documents.facts.rows import FactTable, inherit_headings, read_table
from finreason.documents.facts.schedules import mark_schedules
from finreason.documents.facts.statements import mark_statements
from finreason.documents.facts.titles import Surroundings

_LEAST_FIGURES_IN_A_COLUMN = 4


def read_tables(
    passages: Sequence[Passage], surroundings: Sequence[Surroundings]
) -> list[FactTable]:
    tables = [
        read_table(index, passage, surroundings[index])
        for index, passage in enumerate(passages)
        if isinstance(passage, ReportTable) and passage.rows
    ]
    tables = [table for table in tables if any(row.figures for row in table.rows)]
    mark_statements(tables)
    for earlier, table in pairwise(tables):
        is_next = table.passage - earlier.passage <= 2 or table.around.runs_on
        if is_next and not (table.source.header or table.statement):
            inherit_headings(table, earlier)
        if table.around.runs_on and not table.statement and _carries_on(table, earlier):
            table.title = earlier.title
            table.statement = "equity" if earlier.statement == "equity" else None
    mark_schedules(tables)
    return tables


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
