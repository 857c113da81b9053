"""A row for each company and a column for each measure. Every cell is an executed query."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from finreason.ask.answer import Answer
from finreason.ask.executing.amounts import Amount
from finreason.ask.executing.answering import answer_of
from finreason.ask.executing.executor import Executor
from finreason.ask.executing.fact_index import FactIndex
from finreason.ask.executing.failures import MissingError
from finreason.ask.tables.companies import CompanyFilings
from finreason.ask.tables.peer_columns import USUAL_MEASURES, PeerColumn, peer_columns
from finreason.core.context import when_slow
from finreason.core.report_facts import SHARES
from finreason.rules.programs.solver import FloatEngine
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.periods import named_period
from finreason.rules.queries.printer import query_text
from finreason.rules.queries.tree import Query, call

_MILLION = 1e6
_DAYS_APART = 95  # periods that end further apart than a quarter get a note
_TRAILING = ("ttm", "ltm")


class PeerCell(NamedTuple):
    answer: Answer
    amount: Amount | None = None
    period: str | None = None  # the later one, of a change

    @property
    def period_end(self) -> date | None:
        cited = self.amount.cited if self.amount else ()
        return max(filter(None, (own.fact.period_end for own in cited)), default=None)

    @property
    def places(self) -> int:
        """Decimal places, of a percentage as it is shown."""
        kind, figure = self.amount and self.amount.kind, self.answer.answer
        if kind in ("money", "number") and isinstance(figure, float):
            return 0 if abs(figure) >= 1000 or figure.is_integer() else 1 + (abs(figure) < 10)
        return 1 if kind == "percent" else 2

    @property
    def text(self) -> str:
        figure = self.answer.answer
        if not isinstance(figure, float):
            return str(figure or "")
        return f"{figure:z,.{self.places}{'%' if self.answer.unit == '%' else 'f'}}"


@dataclass(frozen=True)
class PeerRow:
    company: str
    cells: list[PeerCell]

    @property
    def period(self) -> str | None:
        """That of most cells. A column may name its own."""
        return _commonest([own.period for own in self.cells])

    @property
    def period_end(self) -> date | None:
        return _commonest([own.period_end for own in self.cells if own.period == self.period])

    def remarks(self, cell: PeerCell) -> list[str]:
        """Why a cell is empty, or what to know in reading it."""
        is_apart = cell.period and cell.period != self.period
        said = cell.answer.reason, is_apart and f"It is for {cell.period}.", *cell.answer.notes
        return [own for own in said if isinstance(own, str) and own]

    @property
    def currency(self) -> str | None:
        cited = (own for cell in self.cells if cell.amount for own in cell.amount.cited)
        return _commonest([own.fact.unit[:3] for own in cited if own.fact.unit[:3].isupper()])


@dataclass(frozen=True)
class PeerTable:
    columns: list[PeerColumn]
    rows: list[PeerRow]

    def heading(self, place: int) -> str:
        amounts = (row.cells[place].amount for row in self.rows)
        is_scaled = any(own and own.scale == _MILLION for own in amounts)
        return self.columns[place].name + " (millions)" * is_scaled

    def notes(self) -> list[str]:
        """What makes the rows less than comparable."""
        notes = []
        ends = sorted(filter(None, (own.period_end for own in self.rows)))
        if ends and (ends[-1] - ends[0]).days > _DAYS_APART:
            notes.append(f"The periods end between {ends[0]} and {ends[-1]}.")
        if len({own.period.startswith("fiscal") for own in self.rows if own.period}) > 1:
            notes.append("Some rows are for a year, and others for part of one.")
        if len(currencies := sorted({own.currency for own in self.rows if own.currency})) > 1:
            notes.append(f"Amounts are not converted, and are in {', '.join(currencies)}.")
        return notes


def peer_table(
    companies: Sequence[CompanyFilings],
    listed: str | None,
    measures: Mapping[str, Measure],
    period: str | None,
    ask: Callable[[list[Path], str], Answer],
) -> PeerTable:
    """With no `period`, each company's latest year, or else its year to date."""
    if period and period.lower() not in _TRAILING:
        named_period(period)

    def answers(words: str) -> Iterator[Answer]:
        return (ask([_main_report(own)], words) for own in companies)

    columns, rows = (
        peer_columns(USUAL_MEASURES if listed is None else listed, measures, answers),
        [],
    )
    for company in when_slow("Working out the measures", companies):
        executor = Executor(FactIndex(company.filings), measures)
        has_year = any(own.fiscal_period == "FY" for own in company.files.values())
        when = period or ("latest year" if has_year else "year to date")
        rows.append(PeerRow(company.name, [_cell(executor, own, when) for own in columns]))
    return PeerTable(columns, rows)


def peers_json(table: PeerTable) -> dict[str, Any]:
    return {
        "notes": table.notes(),
        "columns": [
            {
                "name": own.name,
                "heading": table.heading(place),
                "query": own.query and query_text(own.query),
                "definition": own.definition,
            }
            for place, own in enumerate(table.columns)
        ],
        "rows": [
            {
                "company": row.company,
                "period": row.period,
                "period_end": row.period_end and row.period_end.isoformat(),
                "currency": row.currency,
                "cells": [
                    {"text": own.text, "remarks": row.remarks(own)} | asdict(own.answer)
                    for own in row.cells
                ],
            }
            for row in table.rows
        ],
    }


def _main_report(company: CompanyFilings) -> Path:
    """Its latest annual one, which is enough to read a column by."""
    return max(reversed(company.files), key=lambda own: company.files[own].fiscal_period == "FY")


def _cell(executor: Executor, column: PeerColumn, period: str) -> PeerCell:
    if not column.query:
        return PeerCell(Answer(reason=column.definition))
    query = _for_period(column.query, period)
    try:
        outcome = executor.run_surely(query)
    except MissingError as lack:
        return PeerCell(Answer(reason=str(lack), query=query_text(query)))
    amount = outcome.result
    assert isinstance(amount, Amount)
    if amount.kind == "money" or amount.unit == SHARES or amount.scale > 1:
        amount = amount.in_scale(_MILLION)
    answer = answer_of(replace(outcome, result=amount), FloatEngine(), outcome.score, "query")
    if answer.reason:
        return PeerCell(answer)
    periods = ", ".join(outcome.periods) or None
    return PeerCell(replace(answer, period=periods), amount, next(iter(outcome.periods), None))


def _for_period(query: Query, period: str) -> Query:
    """Always by the formula: each company prints its own free cash flow by its own definition."""
    query = call("computed", query)
    return call("ttm", query) if period.lower() in _TRAILING else call("at", query, period)


def _commonest(values: Sequence[Any]) -> Any:
    return next((own for own, _ in Counter(filter(None, values)).most_common(1)), None)
