"""A fact for each figure of a table, from its tag or else from what is printed."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from finreason.core.calendar import Calendar, When
from finreason.core.context import when_slow
from finreason.core.report import Cell
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES, ReportFact
from finreason.documents.blocks import LONG_TABLE
from finreason.documents.facts.dating import TableDates
from finreason.documents.facts.rows import (
    LONGEST_STATEMENT,
    FactRow,
    FactTable,
    RowFigure,
    is_comparison,
)
from finreason.documents.facts.table_basis import TableBasis, settle_table
from finreason.documents.facts.table_units import Conventions, TableUnits
from finreason.documents.facts.tag_facts import TagFacts
from finreason.documents.facts.titles import context_of
from finreason.documents.facts.xbrl import STANDARD_PREFIXES
from finreason.documents.tables.figures import is_plain_number
from finreason.rules.finance.concepts import Concept, concepts, concepts_by_name
from finreason.rules.finance.wording import words_of


@dataclass
class FactBuilder:
    calendar: Calendar
    period_end: date | None  # of the filing
    tags: TagFacts
    usual: Conventions

    def of_table(self, table: FactTable) -> tuple[list[ReportFact], str]:
        """Also the scale of any shares that its labels count."""
        units = TableUnits(table, self.usual)
        return settle_table(list(self._facts(table, units)), self.usual.currency), units.share_scale

    def _facts(self, table: FactTable, units: TableUnits) -> Iterator[ReportFact]:
        dates = TableDates(table, self.calendar, self.period_end)
        basis = TableBasis(table, self.period_end)
        corner = table.source.header[0].text if table.source.header else ""
        heading = "" if table.statement else context_of(table.title, corner, table.around)
        groups = {} if table.statement else _groups(table.rows)
        records = _Records(units)
        for row in when_slow("Reading the facts", table.rows):
            if row.index > LONG_TABLE and (alike := records.like_earlier(row)):
                yield from alike
                continue
            in_row, section = basis.of_row(row), " > ".join(row.sections)
            context = " > ".join(filter(None, (heading, groups.get(row.index))))
            for figure in row.figures:
                cell, place = figure.cell, _place_of(figure.cell)
                is_line = row.concept and not (figure.due_year or is_comparison(figure.heading))
                concept = concepts()[row.concept or ""] if is_line else None
                when, role = dates.of(row, figure, concept)
                said = basis.of_figure(in_row, figure.column)
                said = said | {"bound": figure.bound} if figure.bound else said
                fields: dict[str, Any] = {
                    "statement": table.statement,
                    "source": f"{table.title}, {place}" if table.title else place,
                    "title": table.title,
                    "heading": context,
                    "section": section,
                    "column": figure.heading,
                    "place": place,
                    "passage": table.passage,
                    "row": row.index if figure.row is None else figure.row,
                    "printed": cell.printed,
                    "page": cell.page,
                    "cell": figure.place,
                    "due_year": figure.due_year,
                    "roll_forward": role,
                }
                tags = cell.tags[figure.bound == "high" :][: 1 if figure.bound else None]
                if tags and (tagged := list(self.tags.at(tags, row.label, fields))):
                    yield from (_with_basis(_named(own, row), said) for own in tagged)
                else:
                    fields.update(said)
                    fact = _printed(row, figure, concept, units, when, fields)
                    yield records.keep(row, figure, fact) if row.index > LONG_TABLE else fact


class _Records:
    """In a long list, a fact differs from the last of its column and day only in its own cell."""

    def __init__(self, units: TableUnits) -> None:
        self._units = units
        self._last: dict[object, tuple[ReportFact, float]] = {}

    def keep(self, row: FactRow, figure: RowFigure, fact: ReportFact) -> ReportFact:
        factor = self._units.measure(row, replace(figure, number=1.0), None).value
        self._last[self._kind(row, figure)] = fact, factor
        return fact

    def like_earlier(self, row: FactRow) -> list[ReportFact]:
        """Empty unless each of the row's figures has had its like."""
        facts = []
        for figure in row.figures:
            cell, last = figure.cell, self._last.get(self._kind(row, figure))
            if last is None or cell.tags or not is_plain_number(cell.printed):
                return []
            (fact, factor), place = last, _place_of(cell)
            facts.append(
                fact._replace(
                    label=row.label,
                    value=figure.number if factor == 1 else float(f"{figure.number * factor:.15g}"),
                    source=f"{fact.title}, {place}" if fact.title else place,
                    place=place,
                    row=row.index,
                    printed=cell.printed,
                    page=cell.page,
                )
            )
        return facts

    @staticmethod
    def _kind(row: FactRow, figure: RowFigure) -> object:
        """Rows of one day share their period, which is slow to hash."""
        return (
            figure.place,
            id(figure.period),
            figure.unit,
            figure.cell.counts,
            figure.bound,
            row.sections,
        )


def _place_of(cell: Cell) -> str:
    if cell.sheet:
        return f"sheet {cell.sheet}, cell {cell.address}"
    return f"page {cell.page}" if cell.page else cell.place


def _groups(rows: list[FactRow]) -> dict[int, str]:
    """By row, what the total under it is of. `Total Software` may be all that names them so."""
    groups, name = {}, ""
    for row in reversed(rows[:LONGEST_STATEMENT]):
        if row.label.lower().startswith("total"):
            name = row.label[6:]
        elif name and not row.sections:
            groups[row.index] = name
    return groups


def _printed(
    row: FactRow,
    figure: RowFigure,
    concept: Concept | None,
    units: TableUnits,
    when: When,
    fields: dict[str, Any],
) -> ReportFact:
    value, unit, scale = units.measure(row, figure, concept)
    concept = concept if concept and _suits(concept, unit) else None
    sign = row.sign if concept or figure.cell.printed[-1:].isalpha() else 1
    return ReportFact(
        concept.name if concept else None,
        row.label,
        fields.pop("segment", None),
        float(f"{value * sign + 0.0:.15g}"),
        unit,
        *when[:4],
        months=when.months,
        scale=scale,
        confidence=row.confidence if row.is_chosen or not units.table.statement else 0.0,
        **fields,
    )


def _with_basis(fact: ReportFact, said: dict[str, Any]) -> ReportFact:
    """A standard tag's members say all. Under any other, the printed words may say more."""
    return fact._replace(**said) if said and not fact.concept and fact.is_default_basis else fact


def _named(fact: ReportFact, row: FactRow) -> ReportFact:
    """A line with a tag of the filer's own making has a concept if it bears that very name."""
    is_standard = (fact.tag or "").startswith(STANDARD_PREFIXES)
    if is_standard or fact.concept or not row.is_chosen:
        return fact
    concept = concepts_by_name().get(words_of(row.label))
    if concept and concept.name == row.concept and concept.statement == fact.statement:
        return fact._replace(concept=concept.name, confidence=0.9)
    return fact


def _suits(concept: Concept, unit: str) -> bool:
    kind = PER_SHARE if PER_SHARE in unit else unit if unit in (PERCENT, SHARES) else ""
    if concept.unit in ("money", "count"):
        return not (kind or (concept.unit == "count" and unit))
    return kind == concept.unit
