"""Whose filing it is, what kind, and by which calendar."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import chain
from typing import NamedTuple

from finreason.core.calendar import Calendar, months_after
from finreason.core.numbers import YEAR
from finreason.core.periods import MONTH, Period, find_periods, read_period
from finreason.core.report import Passage, Sentence
from finreason.documents.facts.company import company_names, find_company, find_ticker
from finreason.documents.facts.rows import FactTable
from finreason.documents.facts.stated_periods import named_years, reported_quarter
from finreason.documents.facts.xbrl import Context, FilingTags

_FORM = re.compile(r"\b(?:form|document type) (10-?[KQ]|20-?F|40-?F|[68]-?K)\b", re.IGNORECASE)
_RELEASE = re.compile(r"\b(?:announces|reports)\b.{0,60}\b(?:results|earnings)\b", re.IGNORECASE)
_YEAR_ENDS = re.compile(
    rf"\byears? end(?:s|ed|ing)(?: on)? (?:\d\d? {MONTH}|{MONTH} \d\d?)\b", re.IGNORECASE
)
_FISCAL = re.compile(rf"\b(?:fiscal(?: year)?|FY) ?({YEAR})\b", re.IGNORECASE)
_DOLLARS = {
    "canadian": "CAD",
    "australian": "AUD",
    "zealand": "NZD",
    "singapore": "SGD",
    "kong": "HKD",
}
_DOLLAR = re.compile(
    rf"\b(?:in|of|is) (?:the )?(?:new |hong )?({'|'.join(_DOLLARS)}|u\.?s\.?|united states)"
    r" dollar",
    re.IGNORECASE,
)
_PRESENTED = re.compile(
    r"^(?:the |these |our |all )?(?:consolidated )?"
    r"(?:financial (?:statements|report)|amounts|figures)"
    r" (?:\w+ ){0,6}(?:presented|expressed|stated) in|\b(?:presentation|reporting) currency is",
    re.IGNORECASE,
)
_AUSTRALIAN_NUMBER = re.compile(r"\bA[BC]N:? \d\d")
_OPENING = 120  # lines


class Cover(NamedTuple):
    company: str | None
    ticker: str | None
    form: str | None
    dollar: str  # the currency that `$` stands for
    names: tuple[str, ...]


def read_cover(
    passages: Sequence[Passage], tables: Sequence[FactTable], tagging: FilingTags
) -> Cover:
    lines = _opening(passages)
    text = "\n".join(lines)
    form = _FORM.search(text)
    titles = [line for table in tables if table.statement for line in table.lines[:5]]
    texts = [own.text for own in passages if isinstance(own, Sentence)]
    company = tagging.cover.get("EntityRegistrantName") or find_company(lines, titles, texts)
    ticker = tagging.cover.get("TradingSymbol") or find_ticker(text)
    former = tagging.cover.get("EntityInformationFormerLegalOrRegisteredName")
    names = [*(company_names(company, lines, texts) if company else ()), former, ticker]
    return Cover(
        company,
        ticker,
        tagging.cover.get("DocumentType")
        or ("earnings release" if _RELEASE.search(text[:1000]) else None)
        or (re.sub(r"(\d)-?(\D)", r"\1-\2", form[1].upper()) if form else None),
        _dollar(titles or lines[:5], texts, text),
        tuple(dict.fromkeys(filter(None, names))),
    )


def _dollar(titles: Sequence[str], texts: Sequence[str], opening: str) -> str:
    """As the statements' titles say, or their note on currency; else by a company's number."""
    notes = (text for text in texts if "ollars" in text and _PRESENTED.search(text))
    for text in chain((own for own in titles if not own.endswith(".")), notes):
        if said := _DOLLAR.search(text):
            return _DOLLARS.get(said[1].lower(), "USD")
    return "AUD" if _AUSTRALIAN_NUMBER.search(opening) else "USD"


def _opening(passages: Sequence[Passage]) -> list[str]:
    lines: list[str] = []
    for passage in passages[:_OPENING]:
        if isinstance(passage, Sentence):
            lines.append(passage.text)
        else:
            rows = (passage.header, *passage.rows[:40])
            lines += [" ".join(cell.printed for cell in row).strip() for row in rows]
    return lines


def read_calendar(
    passages: Sequence[Passage], tables: Sequence[FactTable], tagging: FilingTags
) -> tuple[Calendar, date | None]:
    """Also the end of the period that the filing reports on."""
    main = [table for table in tables if table.statement not in (None, "equity")] or tables
    periods = list(dict.fromkeys(f.period for t in main if not t.is_of_records for f in t.figures))
    if periods and all(own.is_length_inferred or not own.year for own in periods):
        return _calendar_of_steps(periods)
    periods = [replace(p, months=None) if p.is_length_inferred else p for p in periods]
    spans = [tag.context for tag in tagging.tags if tag and tag.context.start]
    sentences = [own.text for own in passages if isinstance(own, Sentence)]
    stated = [
        period
        for text in (
            *sentences[:_OPENING],
            *(s for s in sentences if "iscal" in s and " ended" in s),
        )
        for period in find_periods(text[:600])
        if period.end and (period.months or period.fiscal_year)
    ]
    for table in main:
        stated += [p for line in table.lines[:3] for p in find_periods(line[:200]) if p.end]
    dated = [period for period in periods if period.end and not period.is_trailing]
    latest_year = max((period.year or 0 for period in periods), default=0)
    dated = dated or [p for p in stated if p.year and p.year <= (latest_year or p.year) + 1]
    tagged_end = read_period(tagging.cover.get("DocumentPeriodEndDate", ""))
    latest = (tagged_end and tagged_end.end) or max(
        filter(None, (p.end for p in dated)), default=None
    )
    year_end = _year_end(spans, dated, latest) or _stated_year_end(sentences, latest_year)
    reported = None if spans else reported_quarter(_opening(passages))
    if reported and latest:
        year_end = _year_end_before(latest, reported.quarter or 4, year_end, dated)
    if year_end is None:
        return Calendar(), latest
    ends = Counter(period.end for period in (*dated, *dated, *stated))
    ends.update(day for c in spans if c.start for day in (c.end, c.start - timedelta(1)))
    known = tuple(end for end, _ in ends.most_common(60) if end)
    calendar = Calendar(year_end, (year_end - timedelta(10)).year, known)
    said = [(reported.year, latest)] if reported and reported.year and latest else []
    shifts = Counter(
        name - calendar.place(end)[0] for name, end in (*named_years(sentences), *said)
    )
    shift = next((own for own, _ in shifts.most_common() if abs(own) <= 1), None)
    if shift is None:
        every = [*periods, *stated]
        shift = _naming(calendar, latest or year_end, tagging, every, sentences, tables)
    return Calendar(year_end, calendar.year_name + (shift or 0), known, shift is None), latest


def _calendar_of_steps(periods: Sequence[Period]) -> tuple[Calendar, date | None]:
    """Months or quarters do not say when the year ends, unless twelve months have a total."""
    ends = {own: end for own in periods if (end := Calendar().resolve(own, 0).period_end)}
    year_end = next((end for own, end in ends.items() if own.months == 12), None)
    latest = max(ends.values(), default=None)
    year_end = year_end or (latest and date(latest.year, 12, 31))
    return Calendar(year_end, year_end.year if year_end else 0, tuple(ends.values())), latest


def _year_end(
    spans: Sequence[Context], dated: Sequence[Period], latest: date | None
) -> date | None:
    """The last end of a whole year; in a quarterly report, the day before its year began."""
    lengths = Counter((c.end, (c.end - c.start).days) for c in spans if c.start and c.end == latest)
    usual = [days for (_, days), count in lengths.items() if count >= 0.15 * lengths.total()]
    if latest and usual:
        return latest if max(usual) > 350 else latest - timedelta(max(usual) + 1)
    starts = [p.start for p in dated if p.start and latest and 100 < (latest - p.start).days < 350]
    months = [p.months for p in dated if p.end == latest and p.months]
    if starts and 12 not in months:
        return min(starts) - timedelta(1)
    if latest is None or not months or max(months) >= 12:
        return latest
    about = months_after(latest, -max(months))
    if any(p.end == about and p.months == 12 - max(months) and p.months % 3 for p in dated):
        return latest  # of a year in two parts, before and after a change of hands
    ends = [period.end for period in dated if period.end and period.end < latest]
    # The other column of a quarterly balance sheet is the last year's end.
    balances = [
        p.end
        for p in dated
        if p.end in ends and not p.months and p.end and (latest - p.end).days < 300
    ]
    near = [end for end in ends if abs((end - about).days) <= 25]
    return near[0] if near else balances[0] if balances else about if max(months) > 3 else None


def _year_end_before(
    latest: date, quarter: int, found: date | None, dated: Sequence[Period]
) -> date:
    """The headline says which quarter it is, whatever the lengths of the tables' columns."""
    if found and Calendar(found, found.year, (latest,)).place(latest)[1] == quarter:
        return found
    about = months_after(latest, -3 * (quarter % 4))
    return next((p.end for p in dated if p.end and abs((p.end - about).days) <= 25), about)


def _stated_year_end(sentences: Sequence[str], year: int) -> date | None:
    for text in sentences[:_OPENING]:
        if year and (match := _YEAR_ENDS.search(text)) and (said := read_period(match[0])):
            return Period(year, month=said.month, day=said.day).end
    return None


def _naming(
    calendar: Calendar,
    latest: date,
    tagging: FilingTags,
    periods: Sequence[Period],
    sentences: Sequence[str],
    tables: Sequence[FactTable],
) -> int | None:
    """By how much the company's name for a year differs from the year in which it ends.

    None if the year ends in January or February, when either name is usual, and too little is said.
    """
    current = calendar.place(latest)[0]
    focus = tagging.cover.get("DocumentFiscalYearFocus", "")
    if focus.isdigit() and abs(int(focus) - current) <= 1:
        return int(focus) - current
    shifts = Counter(
        p.fiscal_year - calendar.place(p.end)[0] for p in periods if p.fiscal_year and p.end
    )
    if shifts and abs(shift := shifts.most_common(1)[0][0]) <= 1:
        return shift
    assert calendar.year_end is not None
    if calendar.year_end.month > 3 or calendar.year_name < calendar.year_end.year:
        return 0
    names = Counter(int(year) for text in sentences for year in _FISCAL.findall(text))
    headings = {(t.passage, f.period) for t in tables for row in t.rows[:2] for f in row.figures}
    names.update(p.year for _, p in headings if p.year and not (p.month or p.first_year))
    if names[current - 1] > 1.5 * names[current] + 1:
        return -1
    return None if calendar.year_end.month < 3 and not names[current] else 0
