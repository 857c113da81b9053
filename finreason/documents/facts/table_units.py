"""The unit and the scale of each figure of a table, where the table leaves some of it unsaid."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from finreason.core.report import Counted
from finreason.core.report_facts import PER_SHARE, PERCENT, SHARES
from finreason.core.units import NO_UNIT, SCALE_FACTORS, Unit, currency_code
from finreason.documents.facts.rows import LONGEST_STATEMENT, FactRow, FactTable, RowFigure
from finreason.documents.labels import stated_unit, without_unit
from finreason.documents.tables.cell_units import column_unit, counted, counted_by
from finreason.documents.tables.figures import DURATION
from finreason.rules.finance.concepts import Concept, concepts

_BIG = ("revenue", "total_assets", "ppe", "ppe_gross", "inventory", "operating_income")
_IN_CENTS = re.compile(r"\d\)? ?p\)?$|\b(?:pence|cents?)\b|\((?:p|c)\)|¢", re.IGNORECASE)
_OF_SHARES = re.compile(
    r"\b(?:shares?|(?:stock|share) (?:options?|units?|awards?)|options?|[RP]SUs?|warrants?"
    r"|restricted stock|equity awards?|anti-?dilutive|(?:common|preferred|treasury) stock)\b",
    re.IGNORECASE,
)
_COUNTS_SHARES = re.compile(
    r"\b(?:number of (?:\w+ ){0,2}shares|shares (?:of|outstanding|reserved|issued|held|in)\b"
    r"|anti-?dilutive|dilutive|(?:option|RSU|unit|award|share|stock) activity)|^shares\b",
    re.IGNORECASE,
)
_COUNTS_THINGS = re.compile(
    r"\b(?:number of|headcount|square f[eo]+t|fleet|store count|volumes?|statistics)\b", re.I
)
_A_RATE = re.compile(r"\b(?:(?:interest|coupon|discount|tax|effective|average) rate|yield)\b", re.I)
_SO_MANY_SHARES = re.compile(
    r"\|.*\b(?:units|number)\b|number of .*\bstock|^shares \w+ed\b[^|]*\| $", re.IGNORECASE
)
_A_SHARES_PRICE = re.compile(r"(?:fair value|dividend).* \$ ?\d{1,3}\.\d\d$", re.IGNORECASE)
_OF_VOLUMES = re.compile(
    r"\b(?:volumes?|pounds|shipments|units|deliveries|production)(?: \(|$)", re.I
)
_CENTS = re.compile(r"\.\d\d\)?$")
_SHARE_COUNTS = ("shares_diluted", "shares_basic")
_MOST_SHARES = 2e11
_TIMES_THE_LARGEST = (
    20  # by which a note's amount, such as a notional one, may exceed a statement's
)


class Measured(NamedTuple):
    value: float
    unit: str
    scale: float


def usual_unit(tables: Sequence[FactTable]) -> Unit:
    """The currency and the scale that most figures have, in the statements if there are any."""
    main = [table for table in tables if table.statement] or tables
    units = Counter(figure.unit for table in main for figure in table.figures)
    currencies, scales = Counter[str](), Counter[str]()
    for unit, count in units.items():
        currencies[unit.currency] += count * bool(unit.currency)
        scales[unit.scale] += count * (unit.scale not in ("", "%"))
    return Unit(*(max(+own, key=own.__getitem__, default="") for own in (currencies, scales)))


def assume_scales(tables: Sequence[FactTable]) -> None:
    """Set `scale` on each table: its own, or the one that it need not repeat."""
    usual, statements = usual_unit(tables).scale, [own for own in tables if own.statement]
    limit = _TIMES_THE_LARGEST * SCALE_FACTORS[usual] * max(map(_largest, statements), default=0)
    first_statement = statements[0].passage if statements else math.inf
    before: FactTable | None = None
    for table in tables:
        lines = (*(line for line in table.lines[:8] if len(line) < 120), table.around.lead_in)
        table.scale = table.source.unit.scale or next(
            filter(None, (stated_unit(line).scale for line in lines)), ""
        )
        if not (table.scale or _is_in_ones(table)):
            table.scale = usual_unit([table]).scale
            if table.statement or any(row.concept in _BIG for row in table.rows):
                table.scale = table.scale or usual
            if not table.scale and before and _sheet(table) == _sheet(before):
                is_note = table.around.note and first_statement < table.passage
                shows_money = any(own.unit.currency for own in table.figures)
                is_footnote = shows_money and table.passage - before.passage <= 2
                in_notes = usual if is_note and shows_money else ""
                scale = before.scale if table.around.runs_on or is_footnote else in_notes
                fits = not limit or _largest(table) * SCALE_FACTORS[scale] <= limit
                table.scale = scale if fits else ""
        carried = before.noted if before and table.around.runs_on else NO_UNIT
        table.noted = next(filter(any, map(stated_unit, _notes_on(table))), carried)
        before = table


def _notes_on(table: FactTable) -> list[str]:
    """Where its unit may be stated, the nearest first."""
    over_all = set.intersection(*map(set, table.headings)) if len(table.headings) > 1 else set()
    return [*table.lines[:1], *sorted(over_all), *(line[-200:] for line in table.lines[1:4])]


def _is_in_ones(table: FactTable) -> bool:
    """As a column headed `£` is, in accounts that are otherwise in thousands."""
    units = [column_unit(levels) for levels in table.source.headings]
    is_in_corner = bool(table.source.header) and not without_unit(
        table.source.header[0].text or "-"
    )
    return is_in_corner or (bool(units) and all(own.currency and not own.scale for own in units))


def _sheet(table: FactTable) -> str:
    return table.source.rows[0][0].sheet


class Conventions(NamedTuple):
    """What a filing's statements show of how it prints its figures."""

    currency: str  # for an amount that shows none
    dollar: str  # the currency that `$` stands for
    is_money_signed: bool  # the first amount of a column has its sign, as in America
    share_scale: str
    shares: float  # how many there are, or 0 if that is not known


def conventions_of(tables: Sequence[FactTable], dollar: str) -> Conventions:
    statements = [table for table in tables if table.statement]
    signed = [any(own.has_currency for own in table.figures) for table in statements]
    rows = (row for table in statements for row in table.rows if row.concept in _SHARE_COUNTS)
    shares = next((figure for row in rows for figure in row.figures), None)
    scale, usual = shares.unit.scale.strip("%") if shares else "", usual_unit(tables).currency
    return Conventions(
        dollar if usual == "$" else currency_code(usual),
        dollar,
        len(signed) > 1 and sum(signed) > 0.7 * len(signed),
        scale,
        shares.number * SCALE_FACTORS[scale] if shares else 0,
    )


def _largest(table: FactTable) -> float:
    figures = (figure for row in table.rows for figure in row.figures)
    return max((abs(own.number) for own in figures if own.cell.counts in ("", "money")), default=0)


class TableUnits:
    def __init__(self, table: FactTable, usual: Conventions) -> None:
        self.table, self._usual = table, usual
        about = [table.title, table.around.lead_in, *table.lines[:1]]
        self._is_on_shares = table.statement == "equity" or any(
            map(_OF_SHARES.search, (*about, table.around.heading))
        )
        self._is_on_eps = not table.statement and counted_by(table.title) == "per share"
        self._not_money: Counted = "shares" if self._is_on_shares else "number"
        self._unsaid = "" if table.statement else self._counted_by_default(about)
        is_signed = usual.is_money_signed and table.source.header and not table.statement
        self._unsigned = _unsigned_rows(table) if is_signed else set()
        # A note that names no currency is for the counts, where there is nothing else to scale.
        amounts = (
            own
            for row in table.rows[:LONGEST_STATEMENT]
            for own in row.figures
            if row.index not in self._unsigned
            and own.cell.counts in ("", "money", "not money", "shares")
        )
        is_for_counts = table.noted.scale and not (table.noted.currency or any(amounts))
        self._count_scale = table.noted.scale if is_for_counts else ""
        self.share_scale = self._scale_of_shares()
        signed = ["." in own.cell.printed for own in table.figures if own.has_currency]
        self._is_in_whole_numbers = 2 * sum(signed) < len(signed)

    def _counted_by_default(self, about: list[str]) -> Counted:
        table, unit = self.table, self.table.noted
        if unit.share_scale and not unit.scale:
            return "shares"
        named = {concepts()[row.concept] for row in table.rows if row.concept}
        is_signed = self._usual.is_money_signed and bool(table.source.header)
        has_money = any(c.name in _BIG or (c.unit == "money" and not is_signed) for c in named)
        if has_money or any(figure.has_currency for figure in table.figures):
            return ""
        names_currency = any(figure.unit.currency for figure in table.figures)
        if any(map(_COUNTS_SHARES.search, about)) and (is_signed or not names_currency):
            return "shares"
        if names_currency:
            return ""
        if any(map(_COUNTS_THINGS.search, about)):
            return "number"
        return self._not_money if is_signed else ""

    def _scale_of_shares(self) -> str:
        """`Dollars in thousands` says nothing of shares. Unnoted, they are as in the statements."""
        table, usual, unit = self.table, self._usual, self.table.noted
        share_scale = unit.share_scale or table.source.unit.share_scale
        if share_scale or unit.currency:
            return share_scale.removesuffix("one")
        counts = (abs(own.number) for own in table.figures if own.cell.counts == "shares")
        most = max(counts, default=math.inf) * SCALE_FACTORS[usual.share_scale]
        return unit.scale or (usual.share_scale if table.scale and most < 2 * usual.shares else "")

    def measure(self, row: FactRow, figure: RowFigure, concept: Concept | None) -> Measured:
        counts, unit, number = self._counted(row, figure, concept), figure.unit, figure.number
        own = self._usual.dollar if unit.currency == "$" else currency_code(unit.currency)
        currency = own or self._usual.currency
        if counts == "percent":
            return Measured(number if unit.scale == "%" else number / 100, PERCENT, 1)
        if counts == "per share":
            said = (row.label, figure.cell.printed, figure.heading, *row.sections[-2:])
            in_cents = any(map(_IN_CENTS.search, said)) and not figure.has_currency
            return Measured(
                number * (0.01 if in_cents else 1), f"{currency} {PER_SHARE}".strip(), 1
            )
        if counts == "shares":
            is_own = figure.cell.counts == "shares" or unit.scale != self.table.source.unit.scale
            scale = SCALE_FACTORS[(unit.scale if is_own else "") or self.share_scale]
            scale = scale if abs(number) * scale < _MOST_SHARES else 1
            is_count = scale > 1 or number.is_integer() or figure.cell.counts == "shares"
            return Measured(number * scale, SHARES if is_count or concept else "", scale)
        if counts == "price":
            return Measured(number, own, 1)
        table = self.table
        if counts == "money" or (
            not counts and (own or unit.scale or table.scale or table.statement)
        ):
            # A scale that is only assumed is that of the statements' own currency.
            is_foreign = figure.has_currency and self._usual.currency not in ("", own)
            scale = SCALE_FACTORS[
                unit.scale or ("" if is_foreign and not table.noted.scale else table.scale)
            ]
            return Measured(number * scale, currency, scale)
        # Beside amounts of money, the table's scale is for those.
        is_own = bool(figure.cell.counts or self._unsaid) or unit.scale != table.source.unit.scale
        scale = SCALE_FACTORS[(unit.scale if is_own else "") or self._count_scale]
        scale = 1 if DURATION.fullmatch(figure.cell.printed) else scale
        return Measured(number * scale, "", scale)

    def _in_context(self, counts: Counted, row: FactRow, figure: RowFigure) -> Counted:
        """What the outer sections and the table's subject add to a cell's own labels."""
        printed, said = figure.cell.printed, f"{row.label} | {figure.heading}"
        if counts in ("", "money"):
            outer = (counted(printed, row.label, own, "") for own in reversed(row.sections[:-1]))
            named = next((own for own in outer if own), counts)
            if named == "shares" or (named == "per share" and "." in printed):
                return named
        if counts == "number" and "." in printed and _A_RATE.search(said):
            return "percent"
        has_cents = abs(figure.number) < 100 and _CENTS.search(printed)
        if counts in ("", "money") and self._is_on_eps and has_cents:
            return "per share"
        if counts == "not money":
            return self._not_money
        is_scaled = self.table.scale and not self.table.statement and self._is_in_whole_numbers
        if (
            counts in ("", "money")
            and is_scaled
            and _CENTS.search(printed)
            and not self._is_on_shares
        ):
            return "price"  # an average ticket of $89.31, among sales in whole millions
        if not self._is_on_shares or self.table.statement:
            return "per share" if counts == "price" and self._is_on_shares else counts
        if counts in ("", "number") and _SO_MANY_SHARES.search(said) and not figure.has_currency:
            return "shares"
        is_price = counts in ("", "money") and _A_SHARES_PRICE.search(f"{said} {printed}")
        return "per share" if counts == "price" or is_price else counts

    def _counted(self, row: FactRow, figure: RowFigure, concept: Concept | None) -> str:
        counts, printed = figure.cell.counts, figure.cell.printed
        if figure.unit.scale == "%":
            return "percent"
        counts = self._in_context(counts, row, figure)
        if counts == "percent":
            # In a sheet, 0.125 under `Margin %` may be 12.5% or an eighth of a percent.
            is_open = bool(figure.cell.address) and abs(figure.number) <= 1
            counts = "" if abs(figure.number) >= 1000 else "number" if is_open else counts
        counts = counts or self._unsaid
        is_said = counts in ("percent", "shares", "per share") and (
            figure.heading or self.table.statement in (None, "equity")
        )
        is_said = is_said or (counts == "number" and counted_by(figure.heading) == counts)
        if concept and concept.unit == PER_SHARE and counts == "money" and "." not in printed:
            return (
                counts if not self.table.statement else PER_SHARE
            )  # the earnings that are divided
        if concept and not is_said:
            if concept.unit in ("money", SHARES, PER_SHARE):
                return concept.unit
            return "number" if concept.unit == "count" and not figure.has_currency else counts
        if counts and counts != "percent" and _is_a_line_of_money(self.table, row):
            return "money"
        return counts or (self._not_money if row.index in self._unsigned else "")


def _unsigned_rows(table: FactTable) -> set[int]:
    """Those above the first amount, which has its sign, and sections on volumes that have none."""
    rows = table.rows[:LONGEST_STATEMENT]
    signed = [row for row in rows if any(own.has_currency for own in row.figures)]
    is_first = signed and signed[0] in rows[:8] and not signed[0].label.lower().startswith("total")
    of_money = {row.sections for row in signed}
    return {
        row.index
        for row in rows
        if (is_first and row.index < signed[0].index)
        or (row.sections not in of_money and _OF_VOLUMES.search("".join(row.sections[-1:])))
    }


def _is_a_line_of_money(table: FactTable, row: FactRow) -> bool:
    """`Common stock, $1 par value per share` is an amount, whatever else its label mentions."""
    if table.statement not in ("balance", "cash flow"):
        return False
    return not re.search(
        r"\(in (?:\w+ per )?shares?\)|^[^,($]*\b(?:per|shares outst)", row.label, re.I
    )
