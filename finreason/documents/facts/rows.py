"""A table as rows of figures, each with the period that its headings give it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache

from finreason.core.numbers import find_numbers, looks_like_year, unit_beside
from finreason.core.periods import MONTH, Period, find_periods, is_period, read_period
from finreason.core.report import Cell, Line, ReportTable
from finreason.core.report_facts import Statement
from finreason.core.units import PERCENT, Unit
from finreason.documents.labels import without_marks, without_unit
from finreason.documents.tables.figures import currency_of, is_blank, is_figure

NO_PERIOD = Period()
LONGEST_STATEMENT = 500  # rows; any after these are read as the rows of a note are

_TAXONOMY_HEADING = re.compile(r"\[(?:abstract|line items|roll forward)\]$", re.IGNORECASE)
_NOT_AN_AMOUNT = re.compile(
    r"%|\b(?:change|variance|growth|increase|decrease|better|worse|vs|budget|forecast|percent)\b",
    re.IGNORECASE,
)
_SUBPERIOD = re.compile(
    rf"\b({MONTH}\.? \d\d?) (?:to|through) ({MONTH}\.? \d\d?)\b(?!,? \d)", re.IGNORECASE
)
_NO_PERCENT = re.compile(r"\b(?:life|term|years|per|price|value|number|shares)\b", re.IGNORECASE)
NAVIGATION = re.compile(r"table of contents|index to|notes to|\W*continued", re.IGNORECASE)
_WORDS_IN_A_TITLE = 16
_MOST_SECTIONS = 4


@dataclass
class RowFigure:
    cell: Cell
    column: int
    number: float  # as printed; 12.5% is 0.125
    unit: Unit
    heading: str  # without its period
    period: Period
    place: int = 0  # its index in the table's row


@dataclass(eq=False)
class FactRow:
    index: int
    label: str
    sections: tuple[str, ...]
    figures: list[RowFigure]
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


@dataclass
class FactTable:
    passage: int
    source: ReportTable
    lines: tuple[str, ...]  # what may be its title, the nearest first
    rows: list[FactRow] = field(default_factory=list)
    title: str = ""
    statement: Statement | None = None


def is_comparison(heading: str) -> bool:
    return bool(_NOT_AN_AMOUNT.search(heading))


def read_table(passage: int, table: ReportTable) -> FactTable:
    corner = table.header[0].text if table.header else ""
    sheet = table.rows[0][0].sheet if table.rows else ""
    lines = tuple(filter(None, (corner, *reversed(table.above), sheet)))
    headings = [" ".join(own) for own in table.headings] or [c.text for c in table.header[1:]]
    rows = list(_rows(table, headings, _column_periods(headings, corner, table.above)))
    _carry_percent_signs(rows)
    return FactTable(passage, table, lines, rows, _title(lines))


def _title(lines: tuple[str, ...]) -> str:
    """The nearest heading; failing that, the sentence that leads to the table."""
    names = (without_marks(without_unit(line[-400:])) for line in lines[:5])
    passed = ""
    for name in names:
        if NAVIGATION.match(name) or name.lower() in ("particulars", "description", "account"):
            continue
        if len(name.split()) > _WORDS_IN_A_TITLE or name.endswith("."):
            passed = passed or re.split(r"(?<=[a-z]{2}\.) (?=[A-Z])", name)[-1][:200]
        elif len(without_period(name)) > 3:
            return name
    return passed


def _carry_percent_signs(rows: list[FactRow]) -> None:
    """A column of percentages often has its sign only on the first line of each section."""
    heads: dict[int, tuple[tuple[str, ...] | None, RowFigure]] = {}
    above: dict[int, tuple[str, ...]] = {}
    for row, figure in ((own, figure) for own in rows for figure in own.figures):
        column, printed = figure.column, figure.cell.printed
        if figure.unit.scale == "%":
            if above.get(column) != row.sections:
                heads[column] = row.sections if column in above else None, figure
        elif currency_of(printed):
            heads.pop(column, None)
        elif column in heads and not _NO_PERCENT.search(row.label):
            sections, head = heads[column]
            is_alike = _places(printed) == _places(head.cell.printed) and abs(figure.number) < 1000
            if is_alike and sections in (None, row.sections):
                figure.number, figure.unit = float(f"{figure.number / 100:.15g}"), PERCENT
        above[column] = row.sections


def _places(printed: str) -> int:
    return sum(map(str.isdigit, printed.partition(".")[2]))


def inherit_headings(table: FactTable, first: FactTable) -> None:
    """After a page break or a subheading, the columns' headings need not be printed again."""
    fullest = max(first.rows, key=lambda row: len(row.figures))
    for row in table.rows:
        if len(row.figures) == len(fullest.figures):
            for figure, model in zip(row.figures, fullest.figures, strict=True):
                figure.period = figure.period if figure.period.year else model.period
                figure.column, figure.heading = model.column, figure.heading or model.heading


@lru_cache(maxsize=4096)
def without_period(text: str) -> str:
    for start, end in sorted({period.span for period in find_periods(text)}, reverse=True):
        text = f"{text[:start]} {text[end:]}"
    filler = r"\(?unaudited\)?|\b(?:for the|fiscal|years?|ended|ending|as of|as at)\b|\(\s*\)"
    return " ".join(re.sub(filler, "", without_unit(text), flags=re.IGNORECASE).split()).strip(
        ",: "
    )


def completed(period: Period, other: Period | None) -> Period:
    """`period`, with what it leaves unsaid taken from `other`."""
    if other is None or other == NO_PERIOD:
        return period
    changes: dict[str, object] = {}
    if period.year is None:
        changes |= {name: getattr(other, name) for name in ("year", "fiscal_year", "first_year")}
    if period.month is None and not (period.quarter or period.fiscal_year or period.first_year):
        changes |= {"month": other.month, "day": other.day}
    if period.months is None and not period.is_year_to_date:
        names = ("start", "months", "weeks", "quarter", "half", "is_year_to_date")
        changes |= {name: getattr(other, name) for name in names}
    return replace(period, **changes)  # type: ignore[arg-type]


def _column_periods(headings: list[str], corner: str, above: tuple[str, ...]) -> list[Period]:
    periods = [read_period(heading) or NO_PERIOD for heading in headings]
    # In a PDF, a heading that is centred over several columns can miss some of them.
    for said in (
        {Period(months=p.months, weeks=p.weeks) for p in periods if p.months and not p.quarter},
        {Period(month=p.month, day=p.day) for p in periods if p.day},
    ):
        if len(said) == 1:
            periods = [completed(period, next(iter(said))) for period in periods]
    periods = _paired(periods)
    caption = _caption(above, any(period.year for period in periods))
    periods = [completed(completed(period, read_period(corner)), caption) for period in periods]
    for column, heading in enumerate(headings):
        # `July 1 to July 21` under `2023`, as when a company changes hands within a quarter.
        if part := _SUBPERIOD.search(heading):
            year = next(filter(None, (own.year for own in periods[column::-1])), None)
            dated = read_period(f"{part[1]}, {year} to {part[2]}, {year}")
            periods[column] = dated if dated and dated.start else periods[column]
    return periods


def _paired(periods: list[Period]) -> list[Period]:
    """Under `Three months` and `Six months`, the years repeat, whatever the headings overlap."""
    lengths = list(dict.fromkeys((p.months, p.weeks) for p in periods if p.months))
    years = [period.year for period in periods]
    size = len(periods) // max(len(lengths), 1)
    if len(lengths) < 2 or size < 2 or years != years[:size] * len(lengths):
        return periods
    return [
        replace(own, months=lengths[place // size][0], weeks=lengths[place // size][1])
        for place, own in enumerate(periods)
    ]


def _caption(above: tuple[str, ...], has_years: bool) -> Period | None:
    """What the nearest line that names a period says of every column."""
    for line in reversed(above[-3:]):
        if len(line) > 120 and not line.rstrip().endswith(":"):
            continue
        named = find_periods(line[-300:])
        if named and has_years:
            shapes = {replace(p, year=None, fiscal_year=None, first_year=None) for p in named}
            lengths = {period.months for period in named}
            if len(shapes) == 1 and len(named) > 1:
                return shapes.pop()
            if len(named) == 1:  # of one column alone, the date may not be the others'
                return replace(shapes.pop(), month=None, day=None) if named[0].year else named[0]
            return Period(months=lengths.pop()) if len(lengths) == 1 else None
        if named:
            return named[0] if len(set(named)) == 1 else None
    return None


def _rows(table: ReportTable, headings: list[str], periods: list[Period]) -> Iterator[FactRow]:
    names = [without_period(heading) for heading in headings]
    sections, dated, last_label = _Sections(), NO_PERIOD, ""
    has_years = any(period.year for period in periods)
    for index, (first, *cells) in enumerate(table.rows):
        line = table.lines[index] if table.lines else Line(first.text, "", 0)
        label, indent = line.label, line.indent
        if not any(cell.printed for cell in cells):
            if (own := read_period(label)) and len(without_period(label)) < 3:
                dated = own
            elif label and not _TAXONOMY_HEADING.search(label):
                sections.open(label.rstrip(": "), indent)
            continue
        if not label and all(is_blank(cell.printed) for cell in cells if cell.printed):
            continue  # a rule drawn with dashes
        own_period = dated
        if not has_years and cells and looks_like_year(cells[0].printed):  # `Beauty | 2025 | 3,490`
            own_period, label = (
                Period(int(cells[0].printed)),
                last_label if label == "Total" else label,
            )
            cells[0] = replace(cells[0], printed="")
        elif (not has_years and (own := read_period(label)) and own.year) or is_period(label):
            own_period = completed(read_period(label) or NO_PERIOD, dated)
        elif (own := read_period(label)) and own.quarter and len(without_period(label)) < 3:
            own_period = own
        figures = []
        for column, cell in enumerate(cells):
            if (found := _number(cell)) is not None:
                period = periods[column] if column < len(periods) else NO_PERIOD
                name = names[column] if column < len(names) else ""
                period = completed(own_period, period)
                figures.append(RowFigure(cell, column, *found, name, period, column + 1))
        last_label, around = label, sections.around(label, indent)
        if (
            around and not has_years and is_period(label)
        ):  # `Revenue`, and under it a row for each year
            label, around = around[-1], around[:-1]
        yield FactRow(index, label, around, figures)


def _number(cell: Cell) -> tuple[float, Unit] | None:
    if not (is_figure(cell.printed) or (is_blank(cell.printed) and cell.text == "0") or cell.tags):
        return None
    numbers = find_numbers(cell.text)
    if len(numbers) != 1:
        return None
    unit = unit_beside(cell.text, numbers[0]).within(cell.unit)
    return float(f"{numbers[0].value:.15g}"), unit


class _Sections:
    """The headings over a row. One ends at its total, or at a row that is indented no further."""

    def __init__(self) -> None:
        self._open: list[tuple[str, int, int | None]] = []  # each with its rows' indent

    def open(self, title: str, indent: int) -> None:
        while self._open and self._open[-1][2] is not None and self._open[-1][1] >= indent:
            self._open.pop()
        self._open = [*self._open[1 - _MOST_SECTIONS :], (title, indent, None)]

    def around(self, label: str, indent: int) -> tuple[str, ...]:
        is_total = label.lower().startswith("total")
        while (
            self._open and not is_total and indent <= self._open[-1][1] < (self._open[-1][2] or 0)
        ):
            self._open.pop()
        self._open = [(t, own, indent if rows is None else rows) for t, own, rows in self._open]
        titles = tuple(title for title, _, _ in self._open)
        if is_total:
            del self._open[-1:]
        return titles
