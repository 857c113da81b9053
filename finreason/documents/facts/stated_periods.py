"""What a filing says outright of its calendar: the quarter that it reports, and a year's name."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from finreason.core.numbers import YEAR
from finreason.core.periods import MONTH, Period, find_periods, read_period

_HEADLINE = re.compile(r"(?i)\b(?:announce[sd]|report(?:s|ed)?|results|earnings|delivers|posts)\b")
_LOOKS_AHEAD = re.compile(r"(?i)\b(?:guidance|outlook|expects?|raises|dividend|compared|versus)\b")
_HEADLINE_LINES = 12
_DATE = rf"(?P<date>{MONTH}\.? \d\d?,? {YEAR}|\d\d?(?:st|nd|rd|th)? {MONTH},? {YEAR})"
_NAME = (
    rf"(?:(?:\b(?:fiscal|financial)(?: years?)? ?|\bFY ?|[\"\u201c]|\b(?:references?|referred) to )"
    rf"(?P<name>{YEAR}|(?<=FY)\d\d)\b(?![/-]\d))"
)
_MORE_NAMES = rf"(?:[\W]|\b(?:and|or|fiscal|years?|FY|{YEAR})\b){{0,40}}?"
_A_YEAR = r"(?:year|5[23][- ]week|fifty[- ]t|twelve|12[- ]month)"
_DEFINITIONS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_NAME}{_MORE_NAMES}(?:(?:[a-z]+ ){{0,6}}?(?:refers?|relates?|means?|represents?|are to"
        rf"|consist\w+|comprise\w*|cover\w+)|is|was|\()[^.;$%]{{0,30}}?{_A_YEAR}[^.;$%]{{0,40}}?"
        rf"end(?:ed|ing|s)(?: on)? {_DATE}",
        rf"{_NAME}[\"\u201d,]* (?:which |that )?(?:began [^;$%]{{10,30}} and )?(?:will )?"
        rf"end(?:ed|s)?(?: on)? {_DATE}",
        rf"{_A_YEAR}[^.;$%]{{0,30}}?end(?:ed|ing|s)(?: on)? {_DATE},? ?"
        rf"(?:\((?:the |or )?|(?:(?:which|is|are|we|was|refer\w*|to|herein) )*(?:as|called) )"
        rf"[\"\u201c]?{_NAME}",
    )
]


def reported_quarter(lines: Sequence[str]) -> Period | None:
    """From a headline such as `Harbor Reports Second Quarter Fiscal 2025 Results`."""
    for line in lines[:_HEADLINE_LINES]:
        said = _LOOKS_AHEAD.split(line[:300])[0]
        if _HEADLINE.search(said):
            periods = find_periods(said)
            if first := next((own for own in periods if own.quarter or own.half), None):
                years = (own.year for own in (first, *periods) if not own.month)
                return Period(
                    next(filter(None, years), None), quarter=first.quarter or 2 * (first.half or 0)
                )
    return None


def named_years(sentences: Sequence[str]) -> Iterator[tuple[int, date]]:
    """Each name and last day, as in `"fiscal 2024" means the year ended February 1, 2025`."""
    for text in sentences:
        if " end" in text and re.search(r"iscal|inancial y|FY|efer|[\"\u201c]\d", text):
            for pattern in _DEFINITIONS:
                if (
                    (said := pattern.search(text))
                    and (day := read_period(said["date"]))
                    and day.end
                ):
                    yield int(said["name"]) % 100 + day.end.year // 100 * 100, day.end
