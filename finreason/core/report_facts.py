"""What the figures of a filing mean: each one's concept, period and unit, and where it stands."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from datetime import date
from functools import cache
from typing import Any, Literal, NamedTuple, cast

from finreason.core.basis import DEFAULT_BASIS, Basis
from finreason.core.calendar import NO_CALENDAR, Calendar
from finreason.core.units import SCALE_NAMES, Unit, currency_symbol

Statement = Literal["income", "balance", "cash flow", "equity"]

SHARES = "shares"
PER_SHARE = "per share"
PERCENT = "percent"


class ReportFact(NamedTuple):
    """One printed figure. A tuple, because a filing has thousands and they load from a cache."""

    concept: str | None  # a name in rules/finance/concepts.toml
    label: str  # the row as printed; in prose, the words that say what the figure is
    segment: str | None  # None for the whole company
    value: float  # in full; a concept's costs and payments are positive; 12.5% is 0.125
    unit: str  # `USD`, `USD per share`, `shares`, `percent`, or empty for a plain number
    period_start: date | None = None
    period_end: date | None = None
    fiscal_year: int | None = None  # the company's own name for the year
    # FY (of any length), Q1 to Q4, 6M and 9M to date, M for a month, TTM; a balance has FY or Qn
    fiscal_period: str | None = None
    statement: Statement | None = None  # only in a primary statement
    source: str = ""
    months: int | None = None  # the period's length: 0 for a balance, None if it is not stated
    scale: float = 1.0  # `value / scale` is the figure in its printed scale
    printed: str = ""
    title: str = ""  # of the table
    heading: str = ""  # the nearest in the text above
    section: str = ""  # the headings over the row within its table, outermost first
    column: str = ""
    sentence: str = ""  # empty for a figure in a table
    place: str = ""  # `page 12`, or a sheet and cell
    passage: int = 0  # the index of its table or sentence in `Report.passages`
    row: int = 0  # the index of its row in that table
    tag: str | None = None  # the filer's own, as in `us-gaap:Revenues`
    confidence: float = 1.0  # in `concept`: 1 for a tag, else the concept model's probability
    entity: str = DEFAULT_BASIS.entity  # these six are a Basis, whose table has their values
    scenario: str = DEFAULT_BASIS.scenario
    bound: str = DEFAULT_BASIS.bound
    basis: str = DEFAULT_BASIS.basis
    currency_role: str = DEFAULT_BASIS.currency_role
    share_class: str = DEFAULT_BASIS.share_class
    due_year: int | None = None  # in which it falls due; its period is the day that it was owed on
    roll_forward: str = ""  # `opening`, `movement` or `closing`; a balance is dated by its own day
    derivation: str = ""  # the identity that gave a total which is not printed
    failed_check: str = ""  # the subtotal that it is part of, if that does not add up
    page: int | None = None  # counted from 1
    cell: int = 0  # its index in the table's row, or of its first character in the sentence

    @property
    def full_basis(self) -> Basis:
        return Basis._make(cast("tuple[str, ...]", self[_BASIS]))

    @property
    def is_default_basis(self) -> bool:
        """Whether it is what a question means that names no basis."""
        return self[_BASIS] == DEFAULT_BASIS

    @property
    def printed_unit(self) -> Unit:
        """Such as `$ million`: the unit of `value / scale`."""
        if self.unit == PERCENT:
            return Unit(scale="%")
        code = self.unit.removesuffix(PER_SHARE).removesuffix(SHARES).strip()
        return Unit(currency_symbol(code), SCALE_NAMES.get(self.scale, ""))


_BASIS = slice(ReportFact._fields.index("entity"), ReportFact._fields.index("share_class") + 1)
PUBLIC_FIELDS = (
    *ReportFact._fields[: ReportFact._fields.index("source") + 1],
    *("months", "section", "column", *Basis._fields, "due_year", "roll_forward"),
    *("derivation", "failed_check", "page"),
)


class RowText(NamedTuple):
    """What a concept model is told about a row."""

    label: str  # with the company's name replaced by `parent`
    section: str = ""
    statement: Statement | None = None


Mapper = Callable[[RowText], tuple[str | None, float]]
"""A concept model: a row's likeliest concept, if any, and its probability."""


class Check(NamedTuple):
    """One of a statement's own subtotals, against the lines that should add up to it."""

    rule: str
    period: str
    printed: float
    computed: float
    holds: bool
    source: str


@dataclass(frozen=True)
class Filing:
    """A file's facts, in reading order, and whose they are. What it does not say is None."""

    format: str
    facts: tuple[ReportFact, ...]
    company: str | None = None
    ticker: str | None = None
    form: str | None = None  # 10-K, 10-Q, 20-F, earnings release...
    fiscal_year_end: date | None = None  # of the latest year that has ended
    period_end: date | None = None  # of the period that the filing reports on
    fiscal_year: int | None = None  # of that period
    fiscal_period: str | None = None  # FY, or Q1 to Q4
    is_tagged: bool = False
    checks: tuple[Check, ...] = ()
    warnings: tuple[str, ...] = ()
    calendar: Calendar = NO_CALENDAR
    opening: str = ""  # its first words, which may name a company that was not recognised
    abbreviations: dict[str, str] = field(default_factory=dict)  # that it defines: `NOI`
    names: tuple[str, ...] = ()  # the company's: whole, short and former, and its ticker


_START = ReportFact._fields.index("period_start")
_END = ReportFact._fields.index("period_end")


def filing_to_json(filing: Filing) -> dict[str, Any]:
    """Dates become their ordinals."""

    def day(value: date | None) -> int | None:
        return value.toordinal() if value else None

    calendar = filing.calendar
    return {own.name: getattr(filing, own.name) for own in fields(filing)} | {
        "facts": [
            [*own[:_START], day(own.period_start), day(own.period_end), *own[_END + 1 :]]
            for own in filing.facts
        ],
        "fiscal_year_end": day(filing.fiscal_year_end),
        "period_end": day(filing.period_end),
        "calendar": [
            day(calendar.year_end),
            calendar.year_name,
            [*map(day, calendar.ends)],
            calendar.is_name_guessed,
        ],
    }


def filing_from_json(stored: dict[str, Any]) -> Filing:
    day = cache(lambda ordinal: ordinal and date.fromordinal(ordinal))
    for row in stored["facts"]:
        row[_START], row[_END] = day(row[_START]), day(row[_END])
    year_end, year_name, ends, is_name_guessed = stored["calendar"]
    restored: dict[str, Any] = {
        "facts": tuple(map(ReportFact._make, stored["facts"])),
        "fiscal_year_end": day(stored["fiscal_year_end"]),
        "period_end": day(stored["period_end"]),
        "checks": tuple(map(Check._make, stored["checks"])),
        "warnings": tuple(stored["warnings"]),
        "names": tuple(stored["names"]),
        "calendar": Calendar(day(year_end), year_name, tuple(map(day, ends)), is_name_guessed),
    }
    return Filing(**stored | restored)
