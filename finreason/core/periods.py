"""The one grammar of periods: 2024, FY24, Q1 '24, Dec-24, 31.12.2024."""

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from itertools import count
from typing import Any

from finreason.core.numbers import YEAR
from finreason.core.units import CURRENCY_SYMBOLS, SCALE_WORDS

MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june", "july", "august", "september"),
    *("october", "november", "december"),
)
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
NUMERIC_DATE = re.compile(r"\b\d{1,4}([-/.])\d\d?\1\d{2,4}\b")
LAST_SHORT_YEAR = 69  # `70` is 1970

_COUNTS = {
    **dict(
        zip(
            ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"],
            range(1, 11),
            strict=True,
        )
    ),
    **{"eleven": 11, "twelve": 12, "thirteen": 13, "fourteen": 14, "fifteen": 15, "sixteen": 16},
    **{"seventeen": 17, "eighteen": 18, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50},
}
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4}
_COUNT = rf"(?:(?:twenty|thirty|forty|fifty)[- ]?)?(?:{'|'.join(_COUNTS)})|\d\d?"
_ORDINAL = rf"{'|'.join(_ORDINALS)}|1st|2nd|3rd|4th"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?!\d)"
_MONTH_NUMBER = r"(?:1[0-2]|0?[1-9])(?!\d)"
_NO_AMOUNT = rf"(?!\d|%|[.,](?!{YEAR})\d|[- ]?(?:month|week|percent|{'|'.join(SCALE_WORDS)}))"
_ANY_YEAR = rf"(?P<year>{YEAR}|\d\d){_NO_AMOUNT}"
_FULL_YEAR = rf"(?P<year>{YEAR}){_NO_AMOUNT}"
_NEXT_YEAR = "|".join(rf"{n:02}(?: ?/ ?(?:19|20)?|-){(n + 1) % 100:02}" for n in range(100))
_SPLIT_YEAR = rf"(?P<split>(?:19|20)?(?:{_NEXT_YEAR}))(?![\d/%-])"
_FISCAL = r"(?P<fiscal>fye?|(?:fiscal|financial) years?|fiscal)"
_END = r"(?![a-z])"

# Each piece says something of a period. Where several match, the first counts.
_PIECES = (
    rf"(?P<year>{YEAR})[-/.](?P<month>{_MONTH_NUMBER})[-/.](?P<day>{_DAY})",
    rf"(?P<numeric>{_DAY}[-/.]{_DAY})[-/.]{_ANY_YEAR}",
    rf"(?P<day>{_DAY})(?:st|nd|rd|th)?(?: of)?[-/ ]?(?P<month>{MONTH}){_END}\.?"
    rf"(?:,?[-/ ]?'?{_ANY_YEAR})?",
    rf"(?P<month>{MONTH})\.? ?(?P<day>{_DAY})(?:st|nd|rd|th)?(?: ?, ?| ')'?{_ANY_YEAR}",
    rf"(?P<month>{MONTH})\.? ?(?P<day>{_DAY})(?:st|nd|rd|th)?(?: {_FULL_YEAR})?",
    rf"(?P<month>{MONTH})\.?(?:-| ?'|,? ?(?={YEAR})){_ANY_YEAR}",
    rf"(?P<month>{MONTH})(?= quarter)|(?<=ended )(?P<month>{MONTH}){_END}",
    rf"(?:{_FISCAL} ?'?|(?={YEAR}|\d\d/\d\d$)){_SPLIT_YEAR}",
    rf"(?:{_FISCAL} ?['-]?|(?P<fiscal>f)|cy ?'?|'){_ANY_YEAR}(?:[aef]{_END})?",
    rf"{_FULL_YEAR} (?P<fiscal>fiscal|financial year|fy(?! ?'?\d)){_END}",
    rf"(?P<year>{YEAR})-(?P<month>0[1-9]|1[0-2])(?![\d-])",
    rf"(?P<month>{_MONTH_NUMBER})/{_FULL_YEAR}",
    rf"{_FULL_YEAR}(?:[aefb]{_END})?",
    rf"(?:q(?P<quarter>[1-4])|(?P<quarter>[1-4])q|h(?P<half>[12])|(?P<half>[12])h"
    rf"|(?P<months>[369]|12)m(?= ?(?:'|fy|\d\d)))(?:[ -]?'?{_ANY_YEAR}|(?![a-eg-z\d]))",
    rf"(?P<quarter>{_ORDINAL})(?=(?:,? (?:and |or |to )?(?:the )?(?:{_ORDINAL}))*"
    r"[- ](?:fiscal )?(?:quarter|qtr))",
    r"(?:quarter|qtr\.?) (?P<quarter>[1-4])(?![\d ]*[a-z]{3}\.? \d)(?![\d/.-])",
    rf"(?P<half>{_ORDINAL})[- ]half(?:[- ]year)?",
    rf"(?P<months>{_COUNT})(?:[- ](?:fiscal )?(?:months?|mos?\.?){_END}"
    rf"|(?=-? (?:and|or) (?:{_COUNT})[- ]month))",
    rf"(?P<weeks>{_COUNT})(?:[- ]?(?:weeks?|wks?){_END}|(?=-? (?:and|or) (?:{_COUNT})[- ]week))",
    rf"(?P<to_date>ytd|year[- ]to[- ]date){_END}",
    rf"(?P<quarterly>quarter(?:s|ly)?|qtr|qtd){_END}",
    r"(?P<monthly>month(?= end(?:ed|ing)| of \w+ \d))",
    r"(?P<halved>half[- ]year)",
    rf"(?P<yearly>years?(?= end(?:ed|ing)| then end| to \d)|full[- ]year){_END}",
    rf"(?P<instant>as (?:of|at)|at|end of|year[- ]end){_END}",
)
_TYPOGRAPHY = str.maketrans(
    {"\u2019": "'", "\u2018": "'", "\xa0": " ", "\n": " "}
    | dict.fromkeys(map(chr, range(0x2010, 0x2015)), "-")
)
_LINKS = re.compile(
    r"(?:[ .():-]|\b(?:the|of|for|in|on|then|end(?:ed|ing)?|periods?|fiscal|financial|calendar"
    r"|years?|first)\b)*+"
)
_LISTS = re.compile(
    rf"{_LINKS.pattern}(?:(?:[,/&]|and|or|to|through|vs|versus|compared|with|against){_LINKS.pattern})*"
)
_LENGTH = ("months", "weeks", "quarter", "half", "is_year_to_date")
_IMPLIED: dict[str, dict[str, Any]] = {
    "to_date": {"is_year_to_date": True},
    "instant": {"is_instant": True},
    "quarterly": {"months": 3},
    "monthly": {"months": 1},
    "halved": {"months": 6},
    "yearly": {"months": 12},
}
_RANGE_END = rf"(?:({_DAY})(?:st|nd|rd|th)? )?({MONTH})\b\.?(?: ({_DAY}))?(?:,? ({YEAR}))?"
_RANGE = re.compile(rf"\b{_RANGE_END},? ?(?:-|to|through) ?{_RANGE_END}")
_WEEKS_IN_A_MONTH = 52 / 12
_LONGEST_LABEL = 100


@dataclass(frozen=True, slots=True)
class Period:
    """What a text says of a period, and no more: a company's calendar must supply the rest."""

    year: int | None = None  # the calendar year printed; the later one of 2022/23
    fiscal_year: int | None = None  # only where the text calls it fiscal, or prints it over a date
    first_year: int | None = None  # the earlier one of 2022/23
    month: int | None = None
    day: int | None = None
    start: date | None = None
    months: int | None = None  # its length
    weeks: int | None = None
    quarter: int | None = None
    half: int | None = None
    is_year_to_date: bool = False
    is_instant: bool = False
    is_trailing: bool = False  # a column headed `TTM`
    is_length_inferred: bool = False  # from how far apart a table's dates are
    span: tuple[int, int] = field(default=(0, 0), compare=False)

    @property
    def end(self) -> date | None:
        if self.year and self.month and self.day:
            with suppress(ValueError):
                return date(self.year, self.month, self.day)
        return None

    def a_year_earlier(self) -> "Period":
        years = {name: getattr(self, name) for name in ("year", "fiscal_year", "first_year")}
        earlier: dict[str, Any] = {name: year - 1 for name, year in years.items() if year}
        return replace(self, start=None, **earlier)


_Said = dict[str, Any]
"""Some of a Period's fields."""


@lru_cache(maxsize=4096)
def read_period(text: str) -> Period | None:
    """The one period that a column's headings name; None if they name none, or several."""
    pieces = [said for said, _ in _pieces(text)]
    if pieces and (ranged := read_range(text)):
        return ranged
    dates = [said for said in pieces if "year" in said and "day" in said]
    if len(dates) == 2 and re.search(r"\b(?:to|through)\b|\d ?[-\u2013] ", text):
        start, end = (Period(**said).end for said in dates)
        if start and end and start < end:
            months = round((end - start).days / 7 / _WEEKS_IN_A_MONTH)
            return Period(**dates[1], start=start, months=months or None)
    names = [said for said in pieces if "year" in said and "day" not in said]
    if len({Period(**said).end for said in dates}) > 1 or len({s["year"] for s in names}) > 1:
        return None
    if dates and names and re.search(rf"{YEAR},? and {YEAR}", text):
        return None
    merged: _Said = {}
    for said in (*pieces, *dates):
        merged |= said
    if dates and names:  # `2021` over `January 2, 2022`
        merged["fiscal_year"] = names[0]["year"]
    return _period(merged, (0, len(text))) if merged.keys() - {"is_instant"} else None


def read_range(text: str) -> Period | None:
    """`January - March 2024`, or `1 April 2023 to 31 March 2024`."""
    match = _RANGE.search(_plain(text))
    if not (match and match[8]):
        return None
    year, month, first_month = int(match[8]), _number(match[6]), _number(match[2])
    day = int(match[5] or match[7] or monthrange(year, month)[1])
    first_year = int(match[4] or year - (first_month > month))
    start = Period(first_year, month=first_month, day=int(match[1] or match[3] or 1)).end
    period = Period(year, month=month, day=day, start=start, span=match.span())
    if not (start and period.end and start < period.end):
        return None
    return replace(period, months=round((period.end - start).days / 7 / _WEEKS_IN_A_MONTH) or None)


def years_in(text: str) -> list[str]:
    """The four-digit years that a text names, in order, however it writes them."""
    return [str(said["year"]) for said, _ in _pieces(text) if "year" in said]


def years_covered(text: str) -> set[str]:
    """The years named, and the one before any January date, as a fiscal year often ends then."""
    dated = [said for said, _ in _pieces(text) if "year" in said]
    earlier = [said["year"] - 1 for said in dated if said.get("month") == 1 or "first_year" in said]
    return {*years_in(text), *map(str, earlier)}


def is_period(text: str) -> bool:
    """Whether a label is a year, a quarter or a date, and nothing more."""
    if len(text) > _LONGEST_LABEL or not years_in(text):
        return False
    rest = list(_plain(text))
    for _, (start, end) in _pieces(text):
        rest[start:end] = " " * (end - start)
    return not re.search(r"[^\W\d]", _LINKS.sub("", "".join(rest)))


def find_periods(text: str) -> list[Period]:
    """Each period in a sentence, in order. What a list says once holds for all of its items."""
    periods: list[Period] = []
    for items in _lists(text):
        waiting: list[_Said] = []  # `three and`, whose year is still to come
        shapes: list[_Said] = []  # the periods of the year before in the list
        for said, span in items:
            if "year" not in said:
                waiting.append(said)
                continue
            if waiting or not shapes or not _only_changes_year(said, shapes[0]):
                dated = {name: value for name, value in said.items() if name not in _LENGTH}
                shapes = [(dated if own.keys() & _LENGTH else said) | own for own in waiting]
                shapes, waiting = [*shapes, said], []
            else:
                named = {"fiscal_year": said["year"]} if "fiscal_year" in shapes[0] else {}
                shapes = [shape | named | said for shape in shapes]
            periods += [_period(shape, span) for shape in shapes]
        span = (items[0][1][0], items[-1][1][1])
        periods += [_period(said, span) for said in waiting if said.keys() - {"is_instant"}]
    return periods


def _only_changes_year(said: _Said, earlier: _Said) -> bool:
    return not said.keys() & _LENGTH and ("fiscal_year" not in said or "fiscal_year" in earlier)


def _period(said: _Said, span: tuple[int, int]) -> Period:
    period = Period(**said, span=span)
    if period.months is None and not period.is_year_to_date:
        length = 3 if period.quarter else 6 if period.half else None
        period = replace(period, months=length)
    return period


def _lists(text: str) -> list[list[tuple[_Said, tuple[int, int]]]]:
    """Pieces that stand together make an item, and items joined by `and` or the like a list."""
    lists: list[list[tuple[_Said, tuple[int, int]]]] = []
    plain = _plain(text)
    for said, (start, end) in _pieces(text):
        last, (first, previous) = lists[-1][-1] if lists else ({}, (0, 0))
        gap = plain[previous:start]
        is_new = any(last.get(name, value) != value for name, value in said.items())
        if "year" in last and "year" not in said and gap.strip(" -(:"):
            is_new = True  # in `2023 in the second quarter`, but not in `2023 Q2`
        dates_it = gap == " to " and last.keys() & _LENGTH and "day" in said and "year" not in last
        if (last and not is_new and (dates_it or _LINKS.fullmatch(gap))) or (
            "fiscal_year" in last and "day" in said and re.search("end(?:ed|ing)", gap[:20])
        ):
            lists[-1][-1] = (last | said, (first, end))
        elif last and _LISTS.fullmatch(gap):
            lists[-1].append((said, (start, end)))
        else:
            lists.append([(said, (start, end))])
    return lists


def _plain(text: str) -> str:
    """In lower case, and as long as it was."""
    for code, plain in _TYPOGRAPHY.items():  # several times as fast as str.translate
        text = text.replace(chr(code), plain)
    return text.replace("\u0130", "i").lower()


@lru_cache(maxsize=1)
def _any_piece() -> re.Pattern[str]:
    numbers = count()
    pieces = re.sub(r"\(\?P<(\w+)>", lambda g: f"(?P<{g[1]}_{next(numbers)}>", "|".join(_PIECES))
    return re.compile(
        rf"(?:(?<![a-z\d{CURRENCY_SYMBOLS}])(?<!\d\.)(?<![{CURRENCY_SYMBOLS}] )|(?<=\d)(?=[qhf]))"
        rf"(?:{pieces})"
    )


@lru_cache(maxsize=2**14)
def _pieces(text: str) -> list[tuple[_Said, tuple[int, int]]]:
    return [
        (_said({k.rpartition("_")[0]: v for k, v in match.groupdict().items() if v}), match.span())
        for match in _any_piece().finditer(_plain(text))
    ]


def _said(words: dict[str, str]) -> _Said:
    numbered = ("month", "day", "months", "weeks", "quarter", "half")
    said: _Said = {name: _number(words[name]) for name in numbered if name in words}
    if "year" in words:
        said["year"] = _full_year(words["year"])
    if "split" in words:
        said["first_year"] = _full_year(re.split(r"\D", words["split"])[0])
        said["year"] = said["first_year"] + 1
    if "fiscal" in words:
        said["fiscal_year"] = said["year"]
    if "numeric" in words:
        said |= _day_and_month(words["numeric"])
    if "weeks" in said:
        said["months"] = round(said["weeks"] / _WEEKS_IN_A_MONTH / 3) * 3 or None
    for name in words.keys() & _IMPLIED:
        said |= _IMPLIED[name]
    return said


def _number(word: str) -> int:
    if word[0].isdigit():
        return int(word.rstrip("stndrh"))
    months = (number for number, name in enumerate(MONTH_NAMES, 1) if name.startswith(word))
    counts = re.findall("|".join(sorted(_COUNTS, key=len, reverse=True)), word)
    return _ORDINALS.get(word) or sum(map(_COUNTS.__getitem__, counts)) or next(months)


def count_in_words(text: str) -> int | None:
    """`three` or `none`."""
    word = text.lower()
    if word in ("no", "none", "nil", "zero"):
        return 0
    return _number(word) if re.fullmatch(_COUNT, word) else None


def _full_year(digits: str) -> int:
    year = int(digits)
    return year if year > 99 else year + (2000 if year <= LAST_SHORT_YEAR else 1900)


def _day_and_month(text: str) -> _Said:
    """Nothing for `01/02`, which is January in one country and February in the next."""
    one, other = map(int, re.split(r"\D", text))
    if other <= 12 and (one > 12 or one == other or "." in text):
        return {"day": one, "month": other}
    return {"day": other, "month": one} if one <= 12 < other else {}
