"""The periods that a question names: core's grammar, and those said relative to now."""

import re
from calendar import monthrange
from dataclasses import replace
from typing import NamedTuple

from finreason.core.numbers import YEAR
from finreason.core.periods import MONTH, MONTH_NAMES, Period, count_in_words, find_periods
from finreason.rules.queries.periods import period_text

PREVIOUS_YEAR, PREVIOUS_QUARTER = "previous year", "previous quarter"
LATEST, LATEST_YEAR, LATEST_QUARTER = "latest", "latest year", "latest quarter"
START_OF_YEAR = "start of year"

_A_COMMON_YEAR = 2023
_COUNT = r"(?:\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_YEARS = r"(?:(?:fiscal|financial|calendar|full) )?(?:year|yr|fy)"
_QUARTERS = r"(?:fiscal )?(?:quarter|qtr|q)"
_UNIT = rf"(?:(?P<year>{_YEARS}|y)|{_QUARTERS})s?"
_EARLIER = r"(?:earlier|ago|before(?: that)?|back|prior|previously)"
_PRIOR = r"(?:prior|previous|preceding|year[- ](?:ago|earlier))"
_NOW = r"(?:latest|most recent|current|this|last reported)"
_END = r"(?:(?:end|close) of (?:the )?)?"

# People's short forms, spelt as filings spell them.
_SPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), spelling)
    for pattern, spelling in {
        r"\bye ?'?(?=\d\d)": "end of FY",
        r"\byr(?=[- ]end)": "year",
        r"\bso far(?: this year| in)?\b": "year to date",
        r"\bfirst three quarters\b": "first nine months",
        r"\bfirst two quarters\b": "first six months",
        r"\bsemester\b": "half",
        r"\bfull (?=fiscal year)|\bfiscal (?=year[- ]to[- ]date|Q[1-4]\b)": "",
        r"\b(year|quarter)[- ]ends\b": r"\1s",
        r"\bquarter[- ](?:over|on|to)[- ]quarter\b": "qoq",
        r"\bcomparative (?=year|period)": "prior ",
        rf"(?<!\d )\b(months|weeks|year|quarter|half) to (?=(?:\d\d?\w* )?{MONTH}\b)": r"\1 ended ",
        rf"\b(\d\d? (?:months|weeks)) to (?=(?:\d\d?\w* )?{MONTH}\b)": r"\1 ended ",
        r"\b(Q[1-4]) ?[-\u2013] ?(Q[1-4])\b": r"\1 to \2",
        r"(?<=\d)\s?(?:->|\u2192|thru)\s?": " to ",
        rf"\bmid-(?={YEAR})": "June ",
        rf"\b({MONTH}) qtr\b": r"\1 quarter",
    }.items()
]
_END_OF_A_MONTH = re.compile(
    rf"(?:\b(?:the )?end of |(?<=as of )(?:last )?|(?<=since )(?:last )?|(?<=\bat )last )"
    rf"({MONTH})\b(?![.,]? '?\d| quarter)",
    re.IGNORECASE,
)
_SHORT_RANGE = re.compile(r"\b((?:FY ?)?(?:19|20)?)(\d\d)[-\u2013](\d\d)\b(?![-/%])", re.IGNORECASE)

# What each wording means: a period of the query language, or a kind of stretch.
_RELATIVE = [
    (re.compile(rf"(?<![\w-])(?:{pattern})(?!\w)", re.IGNORECASE), meaning)
    for pattern, meaning in {
        rf"(?:(?:with)?in|under|over|after|beyond|(?:more|less|later) than) (?:{_COUNT}|a)"
        rf" (?:(?:year|yr)s?|months)(?! {_EARLIER}| end| to )|(?:next|coming) (?:twelve|12) months"
        rf"|{_COUNT} ?(?:-|to|through) ?{_COUNT} years|(?:after|beyond) (?:fiscal |FY ?)?{YEAR}"
        rf"|{YEAR} and (?:thereafter|beyond|later)": "horizon",
        r"(?:trailing|last|past|rolling)[- ](?:twelve|12)[- ]months?|ttm|ltm"
        r"|trailing (?:four|4) quarters": "ttm",
        rf"{_END}year before last": "2 years earlier",
        rf"{_END}(?P<count>{_COUNT}|an?) {_UNIT} {_EARLIER}": "earlier",
        rf"(?:same|comparable|corresponding) (?:period|quarter|time|date|point)"
        rf"(?: (?:of|in) the| of)? (?:last year|{_PRIOR} year|a year {_EARLIER})"
        rf"|{_PRIOR}(?:[- ]year)[- ](?:quarter|period)|year[- ]ago (?:quarter|period)"
        rf"|(?:twelve|12) months {_EARLIER}|{_YEARS} (?:before(?: that)?|earlier|prior)": (
            PREVIOUS_YEAR
        ),
        rf"(?:{_PRIOR}|last) {_YEARS}[- ]end|(?:start|beginning) of the {_YEARS}(?! ?\d| end)"
        rf"|(?<=since ){_END}(?:the )?{_YEARS}(?:[- ]end| began| started)(?! ?\d)": START_OF_YEAR,
        rf"{_END}{_PRIOR}[- ](?:{_YEARS}|period)|year[- ](?:ago|earlier)|py|ly": PREVIOUS_YEAR,
        rf"{_END}{_PRIOR}[- ]{_QUARTERS}|{_QUARTERS} before(?: that)?": PREVIOUS_QUARTER,
        rf"(?:next|coming|following) (?P<count>{_COUNT}) {_UNIT}": "next",
        rf"(?:next|coming|following) {_YEARS}": "next year",
        rf"(?:next|coming|following) {_QUARTERS}": "next quarter",
        rf"(?:(?:last|past|latest|most recent|preceding|previous|prior|trailing) )?"
        rf"(?P<count>{_COUNT})[- ]?(?:(?:most recent|last|latest) )?{_UNIT}(?! end| to \d)": "last",
        rf"{_END}(?:last|past) {_YEARS}": "last year",
        rf"{_END}{_NOW} (?:{_YEARS}|annual period)(?! ?'?\d)": LATEST_YEAR,
        rf"{_END}(?:{_NOW}|last) {_QUARTERS}|quarter just ended|mrq": LATEST_QUARTER,
        rf"{_NOW} (?:reporting )?(?:period|balance sheet date)|(?:period|qtr|quarter)[- ]end"
        rf"(?!,? ?(?:{MONTH}|\d))|latest|most recent(?:ly)?|currently": LATEST,
    }.items()
]
_YEAR_END = re.compile(rf"\b(?:{_YEARS}[- ]end|end of the {_YEARS})\b", re.IGNORECASE)
_LIST_LINK = re.compile(
    r"\s*(?:,|,? ?(?:and|&)|(?P<range>to|through|until|[-\u2013]))\s*(?:the )?", re.IGNORECASE
)
_AN_AMOUNT = re.compile(r" (?:per|each|apiece|units|shares|dollars|euros|pounds)\b")
_DATES_IT = re.compile(r"\b(?:in|for|fiscal|the|and|to|from) $", re.IGNORECASE)
# In `which quarter of 2024` only the year is a period.
_ONE_OF_MANY = re.compile(
    r"\b(?:which|what|each|every|by|per|\w+est|worst) (?:fiscal )?$", re.IGNORECASE
)
_A_QUARTER = re.compile(r"quarters?\b", re.IGNORECASE)


class Time(NamedTuple):
    """A period, several that are listed together, or a stretch."""

    periods: tuple[str | Period, ...] = ()  # a string is one of the language's relative periods
    stretch: str = ""  # `range` between its two periods, `last`, `next`, `ttm` or `horizon`
    length: int = 0  # in years or quarters, of `last` and `next`
    unit: str = "year"


def respelt(question: str) -> str:
    for pattern, spelling in _SPELLINGS:
        question = pattern.sub(spelling, question)
    return _SHORT_RANGE.sub(_long_range, _END_OF_A_MONTH.sub(_last_day, question))


def _last_day(match: re.Match[str]) -> str:
    month = [own[:3] for own in MONTH_NAMES].index(match[1][:3].lower()) + 1
    return f"{match[1]} {monthrange(_A_COMMON_YEAR, month)[1]}"


def _long_range(match: re.Match[str]) -> str:
    """`2022-24` is three years, and `2022-23` is one."""
    lead, first, last = match.groups()
    is_month = lead == "20" and int(last) <= 12
    is_range = lead and 1 < int(last) - int(first) < 30 and not is_month
    return f"{lead}{first} to {lead}{last}" if is_range else match[0]


def find_times(text: str) -> list[tuple[int, int, Time]]:
    found: list[tuple[int, int, Time]] = []
    rest = text
    for pattern, meaning in _RELATIVE:
        for match in pattern.finditer(rest):
            found.append((*match.span(), _relative(match, meaning)))
            rest = f"{rest[: match.start()]}{'#' * len(match[0])}{rest[match.end() :]}"
    dated = _joined(text, _dated(rest))
    for match in _YEAR_END.finditer(rest):
        near = [own for own in dated if own[0] - 5 <= match.end() and match.start() <= own[1] + 2]
        for own in near[:1]:
            dated[dated.index(own)] = min(own[0], match.start()), max(own[1], match.end()), own[2]
        found += [] if near else [(*match.span(), Time(("year end",)))]
    ordered = sorted(found + dated, key=lambda own: own[0])
    return [own for n, own in enumerate(ordered) if not n or own[0] >= ordered[n - 1][1]]


def _relative(match: re.Match[str], meaning: str) -> Time:
    said = match.groupdict()
    count = count_in_words(said["count"]) or 1 if said.get("count") else 0
    unit = "year" if said.get("year") else "quarter"
    if meaning == "earlier":
        return Time((f"previous {unit}" if count == 1 else f"{count} {unit}s earlier",))
    if meaning in ("last", "next", "ttm", "horizon"):
        return Time((), meaning, count, unit)
    return Time((meaning,))


def _dated(text: str) -> list[tuple[int, int, Period]]:
    found = []
    for period in find_periods(text):
        start, end = period.span
        is_price = text[start:end].isdigit() and _AN_AMOUNT.match(text, end)
        if _ONE_OF_MANY.search(text, 0, start) and (unit := _A_QUARTER.match(text, start)):
            found += [
                (a + unit.end(), b + unit.end(), own)
                for a, b, own in _dated(text[unit.end() : end])
            ]
        elif not is_price or _DATES_IT.search(text, max(0, start - 8), start):
            found.append((start, end, period))
    return sorted(found, key=lambda own: own[0])


def _joined(text: str, periods: list[tuple[int, int, Period]]) -> list[tuple[int, int, Time]]:
    """`2021, 2022 and 2023` is one mention, and so is `FY21 to FY23`."""
    times: list[tuple[int, int, Time]] = []
    for start, end, period in periods:
        first, last, time = times[-1] if times else (0, -9, Time())
        link = _LIST_LINK.fullmatch(text[last:start]) if times else None
        if link or start < last:
            is_between = text[:first].lower().rstrip().endswith(("between", "between the"))
            is_range = len(time.periods) == 1 and (is_between or (link and link["range"]))
            joined = Time((*time.periods, period), "range" if is_range else "")
            times[-1] = first, max(end, last), joined
        else:
            times.append((start, end, Time((period,))))
    return times


def completed(periods: list[str | Period]) -> list[str]:
    """Each once, as a query has it. `Nine months` and `fiscal 2025`, said apart, are one."""
    named = [own for own in periods if isinstance(own, Period)]
    shapes = [own for own in named if not own.year]
    dated = [own for own in named if own.year]
    plain = [own for own in dated if not _has_length(own)]
    texts: list[str] = []
    for own in periods:
        if not isinstance(own, Period):
            texts.append(own)
        elif own in plain and len(shapes) == 1:
            texts.append(period_text(_shaped(own, shapes[0])))
        elif own.year and not (own in plain and shapes):
            texts.append(period_text(own))
        elif not own.year and not (len(shapes) == 1 and plain):
            is_a_length = not (own.quarter or own.half)
            is_said = is_a_length and any(own.months == other.months for other in dated)
            year = Period(dated[0].year, dated[0].fiscal_year) if dated else None
            texts += [] if is_said else [period_text(_shaped(year, own) if year else own)]
    return list(dict.fromkeys(filter(None, texts)))


def _has_length(period: Period) -> bool:
    return bool(period.months or period.is_year_to_date)


def _shaped(dated: Period, shape: Period) -> Period:
    month, day = (dated.month, dated.day) if dated.month else (shape.month, shape.day)
    return replace(
        shape,
        year=dated.year,
        fiscal_year=dated.fiscal_year,
        first_year=dated.first_year,
        month=month,
        day=day,
    )
