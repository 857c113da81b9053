"""Which of a sentence's periods each of its amounts belongs to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from finreason.core.periods import Period
from finreason.core.report_facts import PERCENT
from finreason.documents.facts.prose.amounts import Amount
from finreason.documents.facts.prose.subjects import Subject

_IN_A_LIST = re.compile(
    r"(?:[ ,]|\(\w+or\)|\b(?:and|or|the|for|in|of|as|at|fiscal|first|years?|during|periods?|from)"
    r"\b)*+",
    re.IGNORECASE,
)
_DUE = re.compile(
    r"\b(?:due|matur\w+|expir\w+|payable|through|until|by)\b"
    r"(?: (?:in|on|at|by|from|between|the|of|end|various|dates?|fiscal|years?|beginning))* $",
    re.IGNORECASE,
)
_EARLIER = re.compile(
    r"\b(?:compar\w+ (?:to|with)|versus|vs\.?|against|from|over|than|since)"
    r"(?: (?:the|same|corresponding|comparable|prior|periods?|in|of|for|first|fiscal|that))* $",
    re.IGNORECASE,
)
_PART_OF_A_NAME = re.compile(
    r"\)?[\"\u201d]? (?:[A-Z][\w-]* ){0,4}(?:Notes?|Plans?|Facility|Program|Act|Agreement|Loan"
    r"|Form|Report|Statement|Debentures|notes|plan)\b"
)
_NEW_CLAUSE = re.compile(r";|,? (?:while|whereas|but)\b|, and\b|\band (?:in|for|at|as of|during) ")
_A_YEAR_AGO = re.compile(
    r"\b(?:(?:prior|previous|last|preceding)[- ](?:fiscal |financial )?year"
    r"|year[- ](?:ago|earlier))",
    re.IGNORECASE,
)
_A_LENGTH_OF_TIME = re.compile(
    r"\w+[- ](?:months?|weeks?)\b(?!(?: periods?)? (?:ended|of|to))|quarterly", re.I
)
_PREFIXES = re.compile(
    r"(?:[- \u2013]+[a-z ]{3,20})? ?:| ?[-\u2013]? (?=[$£€]\d)| [-\u2013] (?=\d)"
)
_COMPARISON = re.compile(r"\b(?:compar\w+ (?:to|with)|versus|vs|against|(?:up|down) from)\b", re.I)
_BEFORE_A_YEAR_AGO = re.compile(
    r"(?: (?:in|for|at|during|the|a|same|comparable|period|quarter|end|of|time))* ", re.I
)
_IN_A_TITLE = re.compile(r"\w (?!Fiscal|Year|In |For |During )[A-Z][a-z]+(?:, | of | )$")
_ASIDE = re.compile(r"\b(?:related to|acqui[rs]\w+|which|announced)\b[^,;$]*$")
_THROUGH = re.compile(r" (?:to|through) | ?[-\u2013] ?")
_DAYS_IN_A_MONTH = 30.44
_LONGEST_PREFIX = 25
_ADJACENT = 4  # words


class Dating(NamedTuple):
    """No period at all means that the sentence names some, and leaves open which."""

    periods: tuple[Period, ...]  # several for `$5 in both years`; an empty Period if it is unsaid
    is_a_year_earlier: bool = False
    due_year: int | None = None
    is_loose: bool = False  # it may as well date something else that the sentence mentions


class PeriodList(NamedTuple):
    """Periods that stand together, as in `2024, 2023 and 2022`."""

    periods: tuple[Period, ...]
    start: int
    end: int
    role: str  # `own`; `earlier`, that a change is from; `due`; or `prefix`, in `(2021: £4m)`


def period_lists(text: str, periods: Sequence[Period]) -> list[PeriodList]:
    lists: list[PeriodList] = []
    for period in _with_ranges(text, periods):
        start, end = period.span
        if not (period.month or period.months) and _PART_OF_A_NAME.match(text, end):
            continue
        if not (period.year or period.month) and _A_LENGTH_OF_TIME.match(text, start):
            continue
        if lists and (start < lists[-1].end or _IN_A_LIST.fullmatch(text, lists[-1].end, start)):
            lists[-1] = lists[-1]._replace(periods=(*lists[-1].periods, period), end=end)
            continue
        before = text[max(0, start - 60) : start]
        if text[start:end].isdigit() and _IN_A_TITLE.search(before):
            continue  # `Companies Act 2006`
        role = "due" if _DUE.search(before) else "earlier" if _EARLIER.search(before) else "own"
        is_prefix = before.rstrip().endswith(("(", ";", ",")) and _PREFIXES.match(text, end)
        lists.append(PeriodList((period,), start, end, "prefix" if is_prefix else role))
    return lists


def _with_ranges(text: str, periods: Sequence[Period]) -> list[Period]:
    """`July 1 to July 21, 2023` is one period. `2007 through 2009` dates nothing."""
    joined: list[Period] = []
    for period in periods:
        last = joined[-1] if joined else None
        if not (last and _THROUGH.fullmatch(text, last.span[1], period.span[0])):
            joined.append(period)
        elif last.end and period.end and last.end < period.end and not period.months:
            months = max(1, round((period.end - last.end).days / _DAYS_IN_A_MONTH))
            span = last.span[0], period.span[1]
            joined[-1] = replace(period, start=last.end, months=months, span=span)
        elif last.month or period.month or " to " in text[last.span[1] : period.span[0]]:
            joined.append(period)
        else:
            joined.pop()
    return joined


def date_amounts(
    text: str,
    groups: Sequence[Sequence[Amount]],
    subjects: Sequence[Subject],
    lists: Sequence[PeriodList],
) -> Iterator[list[Dating]]:
    """For each group, a dating of each amount."""
    limits = [*(group[0].start for group in groups[1:]), len(text)]
    chosen = _chosen_lists(text, groups, subjects, lists, limits)
    current: tuple[Period, ...] = (Period(),)
    for place, (group, own) in enumerate(zip(groups, chosen, strict=True)):
        following = (one for one in lists if group[-1].end <= one.start < limits[place])
        due = next((one.periods for one in following if one.role == "due"), ())
        gap = _BEFORE_A_YEAR_AGO.match(text, group[-1].end)
        is_last_year = gap and _A_YEAR_AGO.match(text, gap.end())
        if is_last_year and not (own and own.start > group[-1].end and own.periods[0].year):
            datings = [Dating((one,), True) for one in current]
        elif own and own.role == "prefix" and current[0].is_instant:
            datings = [Dating((replace(own.periods[0], is_instant=True),))]
        elif own is None and subjects[place].is_compared:
            is_said = _A_YEAR_AGO.search(text) and len(current) in (1, len(group))
            datings = [Dating((one,), True) for one in current] if is_said else [Dating(())]
        elif own is None:
            datings = [Dating((Period(),))]
        elif len(own.periods) in (1, len(group)) and not (group[0].bound and own.periods[1:]):
            is_loose = len(own.periods) == 1 and _is_in_an_aside(text, own, groups[0][0].start)
            datings = [Dating((period,), is_loose=is_loose) for period in own.periods]
        else:
            alike = [
                amount
                for other, its in zip(groups, chosen, strict=True)
                for amount in other
                if its is own and amount.kind == group[0].kind
            ]
            datings = _shared(text, own.periods, group, alike)
        if not (subjects[place].is_compared or is_last_year or (own and own.role == "prefix")):
            current = own.periods if own else current
        datings = datings if len(datings) == len(group) else datings[:1] * len(group)
        years = [one.year for one in due] if len(due) == len(group) else [None] * len(group)
        yield [one._replace(due_year=year) for one, year in zip(datings, years, strict=True)]


def _is_in_an_aside(text: str, periods: PeriodList, first_amount: int) -> bool:
    """As in `$9 related to the acquisition of Quay in 2021, $4 of rent`."""
    said = _ASIDE.search(text, max(0, periods.start - 120), periods.start)
    return bool(said and (periods.start > first_amount or said[0].startswith("which")))


def _shared(
    text: str, periods: tuple[Period, ...], group: Sequence[Amount], alike: list[Amount]
) -> list[Dating]:
    """Several periods, for amounts that do not stand in one list of that length."""
    if len(alike) == len(periods):
        return [Dating((periods[alike.index(amount)],)) for amount in group]
    is_level = periods[0].is_instant or group[0].kind == PERCENT or not group[0].value
    is_for_each = is_level or re.search(r"\b(?:both|each)\b", text)
    is_clear = len(alike) == 1 or "respectively" not in text
    return [Dating(periods if is_for_each and is_clear else ())]


def _chosen_lists(
    text: str,
    groups: Sequence[Sequence[Amount]],
    subjects: Sequence[Subject],
    lists: Sequence[PeriodList],
    limits: Sequence[int],
) -> list[PeriodList | None]:
    """The periods right after a group; else those that open its clause; else the next ones."""
    trailing: list[PeriodList | None] = []
    for group, subject, limit in zip(groups, subjects, limits, strict=True):
        start, end = group[0].start, group[-1].end
        roles = ("own", "earlier") if subject.is_compared else ("own",)
        own = next((o for o in lists if end <= o.start < limit and o.role in roles), None)
        gap = text[end : own.start] if own else ""
        is_led = any(o.end <= start and o.role == "own" and o not in trailing for o in lists)
        is_in_a_name = own and gap.endswith("the ") and text[own.start : own.end].isdigit()
        is_far = is_in_a_name or len(gap.split()) > _ADJACENT
        is_far = is_far and is_led and not subject.is_compared
        near = (o for o in lists if o.role == "prefix" and 0 < start - o.end <= _LONGEST_PREFIX)
        prefix = next((o for o in near if ")" not in text[o.end : start]), None)
        is_apart = is_far or _NEW_CLAUSE.search(gap) or _COMPARISON.search(gap)
        trailing.append(prefix or (None if is_apart else own))
    compared = [own for own, subject in zip(trailing, subjects, strict=True) if subject.is_compared]
    chosen: list[PeriodList | None] = []
    for place, (group, subject, own) in enumerate(zip(groups, subjects, trailing, strict=True)):
        if subject.is_restated and not own and (chosen[-1] or subject.is_compared):
            own = chosen[-1]
        usable = [
            o for o in lists if o.role == "own" and (subject.is_compared or o not in compared)
        ]
        earlier = [one for one in usable if one.end <= group[0].start]
        leading = [one for one in earlier if one not in trailing]
        leading = [
            o for o in leading if not _is_in_an_aside(text, o, groups[0][0].start)
        ] or leading
        later = [one for one in usable if one.start >= group[-1].end]
        later = [one for one in later[:1] if not _NEW_CLAUSE.search(text, group[-1].end, one.start)]
        if subject.is_compared:
            restating = place + 1 < len(groups) and subjects[place + 1].is_restated
            bases = [one for one in lists if one.role == "earlier" and one.end <= group[0].start]
            beside = trailing[place + 1] if restating else None
            chosen.append(own or beside or next(iter([*bases, *later]), None))
        else:
            later = [one for one in later if not _COMPARISON.search(text, group[-1].end, one.start)]
            chosen.append(own or next(iter([*leading[-1:], *later, *earlier[-1:]]), None))
    return chosen
