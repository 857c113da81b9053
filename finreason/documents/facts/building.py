"""A fact for each figure of a table, from its tag or else from what is printed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from finreason.core.calendar import Calendar, When
from finreason.core.periods import Period
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES, ReportFact
from finreason.core.units import SCALE_FACTORS, Unit, currency_code
from finreason.documents.facts.rows import FactRow, FactTable, RowFigure, is_comparison
from finreason.documents.facts.tag_facts import TagFacts
from finreason.documents.facts.xbrl import STANDARD_PREFIXES
from finreason.documents.labels import stated_unit
from finreason.documents.tables.cell_units import counts_shares
from finreason.rules.finance.concepts import Concept, concepts, concepts_by_name
from finreason.rules.finance.wording import words_of

_PER_SHARE = re.compile(r"\bper\b.{0,20}\b(?:share|unit)|\bEPS\b", re.IGNORECASE)
_BIG = ("revenue", "total_assets", "ppe", "ppe_gross", "inventory", "operating_income")
_IN_CENTS = re.compile(r"\d\)? ?p\)?$|\b(?:pence|cents)\b", re.IGNORECASE)


@dataclass
class FactBuilder:
    calendar: Calendar
    tags: TagFacts
    dollar: str
    currency: str = ""  # of the statements, for an amount that shows none

    def of_table(self, table: FactTable, scale: str, heading: str) -> Iterator[ReportFact]:
        """`scale` is the statements', for a table of theirs that does not repeat it."""
        stated = (stated_unit(line).scale for line in table.lines[:6] if len(line) < 120)
        fallback = usual_unit([table]).scale or next(filter(None, stated), "")
        if table.statement or any(row.concept in _BIG for row in table.rows):
            fallback = fallback or scale
        for row in table.rows:
            for figure in row.figures:
                cell = figure.cell
                page = f"page {cell.page}" if cell.page else cell.place
                place = f"sheet {cell.sheet}, cell {cell.address}" if cell.sheet else page
                fields: dict[str, Any] = {
                    "statement": table.statement,
                    "source": ", ".join(filter(None, (table.title, place))),
                    "title": table.title,
                    "heading": heading,
                    "section": " > ".join(row.sections),
                    "column": figure.heading,
                    "place": place,
                    "passage": table.passage,
                    "row": row.index,
                    "printed": cell.printed,
                    "page": cell.page,
                    "cell": figure.place,
                }
                tagged = [_named(own, row) for own in self.tags.at(cell.tags, row.label, fields)]
                yield from tagged or [
                    self._printed(table, row, figure, fallback)._replace(**fields)
                ]

    def _printed(
        self, table: FactTable, row: FactRow, figure: RowFigure, fallback: str
    ) -> ReportFact:
        concept = concepts()[row.concept] if row.concept else None
        section = " ".join(row.sections[-1:])
        is_count = counts_shares(f"{row.label} | {figure.heading}", section)
        kind = self._unit(figure.unit, concept, f"{section} {row.label}", is_count)
        if concept and (is_comparison(figure.heading) or not _suits(concept, kind, figure.unit)):
            concept = None
        is_scaled = kind not in (PERCENT, "") and PER_SHARE not in kind
        is_money = concept.unit == "money" if concept else _is_a_line_of_money(table, row)
        if is_money and kind not in (SHARES, PERCENT):
            kind, is_scaled = kind.removesuffix(PER_SHARE).strip() or self.currency, True
        elif table.source.unit.scale:
            is_scaled = False  # the table's own scale was found not to apply to this cell
        word = figure.unit.scale or (fallback if is_scaled else "")
        scale = 1 if PER_SHARE in kind else SCALE_FACTORS.get(word, 1)
        sign = row.sign if concept or figure.cell.printed[-1:].isalpha() else 1
        is_in_cents = PER_SHARE in kind and _IN_CENTS.search(f"{row.label} {figure.cell.printed}")
        return ReportFact(
            concept.name if concept else None,
            row.label,
            None,
            float(f"{figure.number * sign * (0.01 if is_in_cents else scale) + 0.0:.15g}"),
            kind,
            scale=scale,
            confidence=row.confidence if row.is_chosen or not table.statement else 0.0,
            **self._when(figure.period, concept, table.statement)._asdict(),
        )

    def _unit(self, unit: Unit, concept: Concept | None, words: str, is_count: bool) -> str:
        if unit.scale == "%":
            return PERCENT
        expected = concept.unit if concept else None
        currency = self.dollar if unit.currency == "$" else currency_code(unit.currency)
        if expected == SHARES or (is_count and expected is None):
            return SHARES
        if expected == PER_SHARE or (
            expected != "money" and not unit.scale and _PER_SHARE.search(words)
        ):
            return f"{currency or self.currency} {PER_SHARE}".strip()
        if expected == "count":
            return ""
        return currency or (self.currency if expected == "money" or unit.scale else "")

    def _when(self, period: Period, concept: Concept | None, statement: str | None) -> When:
        if statement == "balance" or (concept and concept.is_balance and not statement):
            return self.calendar.resolve(period, 0)
        months = period.months
        if months is None and not period.is_year_to_date:
            is_flow = statement in ("income", "cash flow") or (concept and not concept.is_balance)
            is_year_end = not period.end or self.calendar.place(period.end)[1] == 4
            months = 12 if is_flow and is_year_end else 0 if period.is_instant else None
        return self.calendar.resolve(period, months)


def _named(fact: ReportFact, row: FactRow) -> ReportFact:
    """A line with a tag of the filer's own making has a concept if it bears that very name."""
    is_standard = (fact.tag or "").startswith(STANDARD_PREFIXES)
    if is_standard or not row.is_chosen:
        return fact
    concept = concepts_by_name().get(words_of(row.label))
    if concept and concept.name == row.concept and concept.statement == fact.statement:
        return fact._replace(concept=concept.name, confidence=0.9)
    return fact


def _is_a_line_of_money(table: FactTable, row: FactRow) -> bool:
    """`Common stock, $1 par value per share` is an amount, whatever else its label mentions."""
    is_itself_per_share = re.search(r"\(in \w+ per share\)|^[^,($]*\bper\b", row.label, re.I)
    return table.statement in ("balance", "cash flow") and not is_itself_per_share


def _suits(concept: Concept, kind: str, printed: Unit) -> bool:
    if concept.unit == "count":
        return not (printed.currency or kind)
    return (kind == PERCENT) == (concept.unit == PERCENT)


def usual_unit(tables: Sequence[FactTable]) -> Unit:
    """The currency and the scale that most figures have, in the statements if there are any."""
    main = [table for table in tables if table.statement] or tables
    units = [figure.unit for table in main for row in table.rows for figure in row.figures]
    currencies = Counter(unit.currency for unit in units if unit.currency)
    scales = Counter(unit.scale for unit in units if unit.scale not in ("", "%"))
    return Unit(
        max(currencies, key=currencies.__getitem__, default=""),
        max(scales, key=scales.__getitem__, default=""),
    )
