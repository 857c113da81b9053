"""A table as rows of figures, each with the period that its headings give it."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise

from finreason.core.context import when_slow
from finreason.core.numbers import find_numbers, looks_like_year, unit_beside
from finreason.core.periods import Period, is_period, years_in
from finreason.core.report import Cell, Line, ReportTable
from finreason.core.report_facts import Statement
from finreason.core.units import NO_UNIT, PERCENT, Unit
from finreason.documents.blocks import LONG_TABLE
from finreason.documents.facts.sections import Sections
from finreason.documents.facts.table_periods import (
    NO_PERIOD,
    column_periods,
    completed,
    period_of_label,
    period_of_record,
    period_of_section,
    with_lengths,
)
from finreason.documents.facts.titles import Surroundings, title_of
from finreason.documents.headings import without_period
from finreason.documents.tables.figures import (
    DURATION,
    ends_of_range,
    is_blank,
    is_plain_number,
    is_signed,
    parsed_figure,
)

LONGEST_STATEMENT = 500  # rows; any after these are read as the rows of a note are

_TAXONOMY_HEADING = re.compile(r"\[(?:abstract|line items|roll forward)\]$", re.IGNORECASE)
_NOT_AN_AMOUNT = re.compile(
    r"%|\b(?:change|chg|variance|var|growth|increase|decrease|better|worse|vs|versus|percent)\b"
    r"|\b(?:over|under)\W+budget|difference",
    re.IGNORECASE,
)
_NO_PERCENT = re.compile(r"\b(?:life|term|years|per|price|value|number|shares)\b", re.IGNORECASE)
_YEAR_OF_ITEM = re.compile(r"matur|\bdue|expir|issu|built|acquir|debit|credit|amount", re.I)
_MOST_DAYS_OF_BALANCES = 12
_NOTE_NUMBER = re.compile(r"\d\d?(?:\.\d\d?)?")


@dataclass(slots=True)
class RowFigure:
    cell: Cell
    column: int
    number: float  # as printed; 12.5% is 0.125
    unit: Unit
    heading: str  # without its period
    period: Period
    place: int  # its index in the table's row
    column_period: Period  # what the column alone says
    bound: str = ""  # which end, where its cell holds a range
    due_year: int | None = None
    row: int | None = None  # the printed one, in a table that has been turned

    @property
    def has_currency(self) -> bool:
        return is_signed(self.cell.printed)


@dataclass(eq=False, slots=True)
class FactRow:
    index: int
    label: str
    sections: tuple[str, ...]
    figures: list[RowFigure]
    period: Period = NO_PERIOD  # what its label or its section says
    is_dated_balance: bool = False  # as `Balance at 1 January` is
    concept: str | None = None
    confidence: float = 1.0
    is_chosen: bool = False  # as the one row of its statement that has this concept
    sign: int = 1  # -1 where the row prints a cost, or a loss, with the other sign

    @property
    def amounts(self) -> dict[int, float]:
        """By column, without percentages and changes."""
        return {
            own.column: own.number * self.sign
            for own in self.figures
            if own.unit.scale != "%" and not is_comparison(own.heading)
        }


@dataclass(eq=False)
class FactTable:
    passage: int
    source: ReportTable
    lines: tuple[str, ...]  # what may be its title, the nearest first
    around: Surroundings
    rows: list[FactRow] = field(default_factory=list)
    title: str = ""
    headings: tuple[tuple[str, ...], ...] = ()  # its own, or those of the table that it continues
    statement: Statement | None = None
    entity: str = ""  # where it is said not to be the group's
    scale: str = ""  # for an amount that shows none
    noted: Unit = NO_UNIT  # what its own note on units says, or that of the table that it follows
    is_schedule: bool = False  # of what falls due in each year, or was lent in it

    @property
    def is_of_records(self) -> bool:
        """Whether its rows are entries of many days, as in a ledger."""
        days = {row.period.day for row in self.rows[:LONG_TABLE]}
        return len(self.rows) > LONG_TABLE or len(days) > _MOST_DAYS_OF_BALANCES

    @property
    def figures(self) -> Iterator[RowFigure]:
        """Of a long table, the first rows' stand for all."""
        return (figure for row in self.rows[:LONG_TABLE] for figure in row.figures)


@lru_cache(maxsize=2**10)
def is_comparison(heading: str) -> bool:
    return bool(heading and _NOT_AN_AMOUNT.search(heading))


def read_table(passage: int, table: ReportTable, around: Surroundings) -> FactTable:
    corner = table.header[0].text if table.header else ""
    sheet = table.rows[0][0].sheet if table.rows else ""
    lines = tuple(filter(None, (corner, *reversed(table.above), sheet)))
    levels = table.headings or tuple((cell.text,) for cell in table.header[1:])
    headings = [" ".join(own) for own in levels]
    rows = list(_rows(table, headings, column_periods(headings, corner, table.above)))
    _carry_percent_signs_down(rows[:LONG_TABLE])
    _carry_percent_signs_along(rows[:LONG_TABLE])
    _date_rows_by_their_steps(rows)
    title = title_of(corner, table.above, sheet, around)
    return FactTable(passage, table, lines, around, rows, title, levels)


def _carry_percent_signs_down(rows: list[FactRow]) -> None:
    """A column of percentages often has its sign only on the first line of each section."""
    heads: dict[int, tuple[tuple[str, ...] | None, RowFigure]] = {}
    above: dict[int, tuple[str, ...]] = {}
    rates = next((row for row in rows if row.figures), None)
    is_row_of_rates = rates and all(own.unit.scale == "%" for own in rates.figures)
    of_amounts = {
        row.index
        for row in rows
        if is_row_of_rates and any(abs(own.number) >= 1000 for own in row.figures)
    }
    for row, figure in ((own, figure) for own in rows for figure in own.figures):
        column, printed = figure.column, figure.cell.printed
        if figure.unit.scale == "%":
            if above.get(column) != row.sections:
                heads[column] = row.sections if column in above else None, figure
        elif column in heads and (is_signed(printed) or row.index in of_amounts):
            del heads[column]
        elif column in heads and not _NO_PERCENT.search(row.label):
            sections, head = heads[column]
            is_alike = _places(printed) == _places(head.cell.printed) and abs(figure.number) < 1000
            if (is_alike or not figure.number) and sections in (None, row.sections):
                _make_percent(figure)
        above[column] = row.sections


def _carry_percent_signs_along(rows: list[FactRow]) -> None:
    """A row of percentages often has its sign only in the first year's column."""
    for row in rows:
        for left, figure in pairwise(row.figures):
            printed = figure.cell.printed
            is_same_figure = left.heading == figure.heading and left.period != figure.period
            is_bare = figure.unit.scale != "%" and not is_signed(printed)
            is_alike = _places(printed) == _places(left.cell.printed) and abs(figure.number) < 1000
            if left.unit.scale == "%" and is_same_figure and is_bare and is_alike:
                _make_percent(figure)


def _make_percent(figure: RowFigure) -> None:
    figure.number, figure.unit = float(f"{figure.number / 100:.15g}"), PERCENT


def _places(printed: str) -> int:
    return sum(map(str.isdigit, printed.partition(".")[2]))


def _date_rows_by_their_steps(rows: list[FactRow]) -> None:
    """Months or quarters down the side, headed by their dates alone."""
    if len(rows) > LONGEST_STATEMENT or any(
        row.is_dated_balance and not is_period(row.label) for row in rows
    ):
        return
    periods = with_lengths([row.period for row in rows], [row.label for row in rows])
    for row, period in zip(rows, periods, strict=True):
        if period != row.period and not any(own.period.months for own in row.figures):
            row.period, row.is_dated_balance = period, False
            for figure in row.figures:
                figure.period = period


def inherit_headings(table: FactTable, first: FactTable) -> None:
    """After a page break or a subheading, the columns' headings need not be printed again."""
    models = max(first.rows, key=lambda row: len(row.figures)).figures
    for row in table.rows:
        if len(row.figures) == len(models) + 1 and _NOTE_NUMBER.fullmatch(
            row.figures[0].cell.printed
        ):
            del row.figures[0]
    places = sorted({figure.place for figure in table.figures})
    # A caption that is alone in naming a year dates only a table of one column.
    is_dated = len(places) == 1 or any(years_in(" ".join(own)) for own in table.headings)
    by_place = dict(zip(places, models, strict=True)) if len(places) == len(models) else {}
    for row in table.rows:
        is_full = len(row.figures) == len(models)
        for at, figure in enumerate(row.figures):
            if model := models[at] if is_full else by_place.get(figure.place):
                if model.column_period.year and not (is_dated and figure.column_period.year):
                    figure.column_period = model.column_period
                    figure.period = completed(row.period, model.column_period)
                figure.column, figure.heading = model.column, figure.heading or model.heading
                if figure.unit.scale != "%" and figure.cell.counts in ("", "money"):
                    figure.unit = figure.unit._replace(
                        currency=figure.unit.currency or model.unit.currency
                    )
    if not table.source.header:
        table.headings = first.headings


def _rows(table: ReportTable, headings: list[str], periods: list[Period]) -> Iterator[FactRow]:
    width = len(table.rows[0]) - 1
    names = [without_period(heading) for heading in headings] + [""] * width
    periods = periods + [NO_PERIOD] * (width - len(periods))
    sections, dated, last_label = Sections(), NO_PERIOD, ""
    has_years = any(period.year for period in periods)
    are_years_printed = any(re.search(r"\d\d", heading) for heading in headings) and has_years
    is_long = len(table.rows) > LONG_TABLE
    uses = Counter(line.label for line in table.lines[:LONGEST_STATEMENT] if line.label != "Total")
    dated_under = lru_cache(2**10)(lambda own: [completed(own, above) for above in periods])
    for index, (first, *cells) in enumerate(when_slow("Reading the figures", table.rows)):
        line = table.lines[index] if table.lines else Line(first.text, "", 0)
        label, indent = line.label, line.indent
        if not any(cell.printed for cell in cells):
            own, title = period_of_section(label, are_years_printed)
            dated = own or dated
            if title and not _TAXONOMY_HEADING.search(title):
                sections.open(title.rstrip(": "), indent)
            continue
        if not label and all(is_blank(cell.printed) for cell in cells if cell.printed):
            continue  # a rule drawn with dashes
        if not are_years_printed and len(cells) > 1 and _is_year_column(cells[0]):
            own_period, is_balance = Period(int(cells[0].printed)), False  # `Beauty | 2025 | 3,490`
            label = last_label if label == "Total" else label
            cells[0] = replace(cells[0], printed="", tags=())
        elif is_long:
            own_period, is_balance = period_of_record(label), False
        else:
            own_period, is_balance = period_of_label(label, are_years_printed)
        own_period = own_period if dated is NO_PERIOD else completed(own_period, dated)
        whole = periods if own_period is NO_PERIOD else dated_under(own_period)
        figures = [
            RowFigure(cell, at, number, unit, names[at], whole[at], at + 1, periods[at], bound)
            for at, cell in enumerate(cells)
            if cell.printed
            for number, unit, bound in _numbers(cell)
        ]
        last_label, around = label, sections.around(label, indent)
        if around and not are_years_printed and own_period.year and is_period(label):
            label, around = around[-1], around[:-1]  # `Revenue`, and under it a row for each year
        if uses[label] > 1:  # a column of words, such as where a gain is booked, tells them apart
            label = " ".join([label, *filter(_is_worded, (cell.printed for cell in cells))])
        yield FactRow(index, label, around, figures, own_period, is_balance)


def _is_worded(text: str) -> bool:
    return text[:3].isalpha() and not (is_blank(text) or parsed_figure(text))


def _is_year_column(cell: Cell) -> bool:
    return looks_like_year(cell.printed) and not _YEAR_OF_ITEM.search(cell.column)


def _numbers(cell: Cell) -> list[tuple[float, Unit, str]]:
    """None in a cell of words, and two in one that holds a range."""
    if is_plain_number(cell.text):  # as most are
        return [(float(cell.text), PERCENT if "%" in cell.printed else cell.unit, "")]
    figure = parsed_figure(cell.printed)
    if not figure and (ends := ends_of_range(cell.printed)):
        both = sorted(own for end in ends for own in _in_text(end, cell))
        return [(*own, bound) for own, bound in zip(both, ("low", "high"), strict=False)]
    is_one = figure or cell.tags or DURATION.fullmatch(cell.printed)
    return [(*own, "") for own in _in_text(cell.text, cell)] if is_one else []


def _in_text(text: str, cell: Cell) -> list[tuple[float, Unit]]:
    numbers = find_numbers(text)
    if len(numbers) != 1:
        return []
    unit = PERCENT if "%" in cell.printed else unit_beside(text, numbers[0]).within(cell.unit)
    return [(float(f"{numbers[0].value:.15g}"), unit)]
