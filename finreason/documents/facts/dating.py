"""Dates a table's figures in the company's calendar."""

import re
from datetime import date

from finreason.core.calendar import Calendar, When
from finreason.core.periods import Period, years_in
from finreason.documents.facts.roll_forwards import rolled_forward
from finreason.documents.facts.rows import FactRow, FactTable, RowFigure
from finreason.documents.facts.table_periods import completed
from finreason.rules.finance.concepts import Concept, concepts, concepts_by_name
from finreason.rules.finance.wording import words_of

_OF_ALL_PERIODS = re.compile(r"^(?:grand )?total$|average$|cumulative|cagr|to date", re.IGNORECASE)
_OF_A_DEAL = re.compile(r"acqui|purchase price|consideration", re.IGNORECASE)
_AT_A_DAY = re.compile(r"\bas (?:of|at)\b|\bbalances?\b", re.IGNORECASE)


class TableDates:
    def __init__(self, table: FactTable, calendar: Calendar, filed_for: date | None) -> None:
        """`filed_for` is the day that the filing reports on."""
        self._table, self._calendar = table, calendar
        known = [concepts()[row.concept].is_balance for row in table.rows if row.concept]
        self._is_of_balances = 2 * sum(known) > len(known) or bool(
            not known and _AT_A_DAY.search(f"{table.title} {table.around.lead_in}")
        )
        self._unsaid = _unsaid_period(table, filed_for)
        self._is_of_one_day = table.is_schedule or len({f.period.year for f in table.figures}) < 3
        may_roll = table.statement not in ("income", "balance") and not table.is_schedule
        self._rolled = rolled_forward(table, calendar) if may_roll else {}
        self._resolved: dict[tuple[Period, bool | None], When] = {}

    def of(self, row: FactRow, figure: RowFigure, concept: Concept | None) -> tuple[When, str]:
        """A figure's period, and its part in a roll-forward."""
        when, role = self._rolled.get((row.index, figure.place), (None, ""))
        if when is None:
            is_balance = None if self._table.statement else _is_balance(row, figure, concept)
            is_balance = False if role == "movement" else row.is_dated_balance or is_balance
            period = figure.period
            if not period.year and (
                self._is_of_one_day or not _OF_ALL_PERIODS.search(figure.heading)
            ):
                period = completed(period, self._unsaid)
            key = period, is_balance
            if key not in self._resolved:
                self._resolved[key] = self._resolve(*key)
            when = self._resolved[key]
        return when, role

    def _resolve(self, period: Period, is_balance: bool | None) -> When:
        table, calendar = self._table, self._calendar
        if is_balance is None and period.is_length_inferred and not table.statement:
            is_balance = self._is_of_balances
        if is_balance or table.is_schedule or table.statement == "balance":
            return calendar.resolve(period, 0)
        months = period.months
        if months is None and not period.is_year_to_date:
            is_flow = table.statement in ("income", "cash flow") or is_balance is False
            is_year_end = not period.end or calendar.place(period.end)[1] == 4
            months = 12 if is_flow and is_year_end else 0 if period.is_instant else None
        when = calendar.resolve(period, months)
        if when.fiscal_period == "TTM" and when.period_end and not period.is_trailing:
            # `Year ended`, on another day than today's year ends on: the company has moved it.
            headings = " ".join(text for own in table.headings for text in own).lower()
            is_moved = any((own.period.months or 0) > 12 for own in table.figures)
            if "year" in headings or is_moved or period.months is None:
                year = calendar.name_of_year(when.period_end)
                return when._replace(
                    fiscal_year=year, fiscal_period="FY" if table.statement else None
                )
        return when


def _is_balance(row: FactRow, figure: RowFigure, concept: Concept | None) -> bool | None:
    """A concept outweighs what the column says only under one of its usual names."""
    if concept is None:
        return None
    period = figure.period
    disagrees = (
        bool(period.months) if concept.is_balance else bool(period.day and not period.months)
    )
    is_sure = not disagrees or concepts_by_name().get(words_of(row.label)) is concept
    return concept.is_balance if is_sure else None


def _unsaid_period(table: FactTable, filed_for: date | None) -> Period | None:
    """For a figure with no year: that of the latest column, of the deal, or of the filing."""
    columns = {own.column_period for own in table.figures if own.column_period.year}
    if table.statement or (
        not columns
        and not table.is_schedule
        and any(years_in(" ".join(own)) for own in table.headings)
    ):
        return None
    if columns and not table.is_schedule:
        latest = max(columns, key=lambda own: (own.year, own.month or 12, -(own.months or 0)))
        is_past = not filed_for or (latest.year or 0) <= filed_for.year + 1
        return latest if is_past and not latest.is_length_inferred else None
    if any(own.period.year for own in table.figures) and not table.is_schedule:
        return None
    about = f"{table.title} {table.around.lead_in}"
    if table.around.deal_day and _OF_A_DEAL.search(about) and not table.is_schedule:
        return table.around.deal_day
    if filed_for and (table.is_schedule or table.around.note):
        return Period(filed_for.year, month=filed_for.month, day=filed_for.day)
    return None
