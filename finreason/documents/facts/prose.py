"""The figures that a sentence states, each with the words that say what it is, and its period."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from finreason.core.numbers import Number, unit_beside
from finreason.core.page import text_fact
from finreason.core.periods import Period, find_periods
from finreason.core.units import SCALE, Unit

_ABOUT = (
    r"(?:(?:approximately|about|over|nearly|roughly|some|more than|a record|a total of|only) )*"
)
_CURRENCY = r"(?:[A-Z]{0,3}[$€£¥₹]|[A-Z]{3})? ?"
_LEVEL = re.compile(
    r"\b(?:was|were|is|are|of|totall?(?:ed|ing)|total|amounted to|reached|stood at|came to|to be"
    rf"|(?P<moved>(?:increased|decreased|rose|fell|grew|declined)\b.{{0,50}} to))"
    rf"[,:]? {_ABOUT}{_CURRENCY}$"
)
_HAD = re.compile(
    r"\b(?P<verb>had|have|has|employ(?:ed|s)?|operat(?:ed|es?)|recorded|recogni[sz]ed|incurred"
    rf"|paid|spent|repurchased|generated|reported|invested|with|were|and|,) {_ABOUT}{_CURRENCY}$"
)
_THING = re.compile(
    rf"(?: ?(?:{SCALE})\b)?+ (?:(?:of|in|on|for) (?:our |its )?)?"
    r"((?:(?!(?:in|at|as|on|for|during|to|with|that|which|and [a-z]+ed|compared|worldwide"
    r"|totall?ing|comprising|consisting|including|located|representing|throughout"
    r"|from|under|across|were|was|are|respectively)\b)[A-Za-z][\w&-]* ?){1,7})"
)
_LISTED = re.compile(rf"(?: ?(?:{SCALE}))?,? (?:and )?{_ABOUT}{_CURRENCY}")
_AGAIN = re.compile(rf"(?:\band|compared (?:to|with)|versus|from|,) {_ABOUT}{_CURRENCY}$")
_CLAUSE = re.compile(
    r".*(?:[;:\u2022]|, (?:and |while |with |but )?(?!general|plant|net\b|respec)"
    r"|\b(?:that|which|and had) )"
)
_OPENER = re.compile(
    r"^(?:(?:in|for|as of|at|during|the|our|its|we|company(?:'s|\u2019s)?|had|recorded"
    r"|recogni[sz]ed|incurred|reported|a|an|and|ended|amount of)\b ?)+"
    r"|(?: \b(?:in|for|as of|at|during|the|ended|and|was|were|of)\b)+$",
    re.IGNORECASE,
)
_OWNER = re.compile(
    r"((?:(?!We|The|Company|As|In|At)[A-Z]\w+ )+)(?:had|has|employ\w+) (?:\w+ ){0,2}$"
)
_BETWEEN_PERIODS = re.compile(r"(?<= {4})(?:,|,? and)(?: fiscal)?(?= {5})")  # once they are blank
_LONGEST_SUBJECT = 14


class Stated(NamedTuple):
    number: Number
    unit: Unit
    subject: str  # empty where the sentence does not plainly say
    period: Period | None


def stated_figures(text: str) -> Iterator[Stated]:
    if not re.search(r"\d", text):
        return
    periods = [period for period in find_periods(text) if period.year]
    numbers = [
        own.number
        for own in text_fact("", text).quantities
        if not own.is_date
        and not any(a <= own.number.start < b for a, b in (p.span for p in periods))
    ]
    groups: list[list[Number]] = []
    for number in numbers:
        if groups and _LISTED.fullmatch(text, groups[-1][-1].end, number.start):
            groups[-1].append(number)
        else:
            groups.append([number])
    blanked = text
    for start, end in {period.span for period in periods}:
        blanked = blanked[:start] + " " * (end - start) + blanked[end:]
    blanked = _BETWEEN_PERIODS.sub(lambda gap: " " * len(gap[0]), blanked)
    subject, starts = "", [group[0].start for group in groups[1:]]
    for place, (group, limit) in enumerate(zip(groups, [*starts, len(text)], strict=False)):
        begin = groups[place - 1][-1].end if place else 0
        before = (
            " ".join(blanked[begin : group[0].start].split())
            + " " * text[group[0].start - 1 : group[0].start].isspace()
        )
        dated = _periods_of(group, limit, periods)
        is_repeat = subject and _AGAIN.search(before) and len(before.split()) < 9
        if is_repeat and not _THING.match(blanked, group[-1].end):
            dated = [own if own and own.span[0] > group[0].start else None for own in dated]
            named = subject if all(dated) else ""
        else:
            lead = " ".join(blanked[: group[0].start].split()) + before[-1:].strip("$€£¥₹")
            named = subject = _subject(before, lead, blanked[group[-1].end :])
        for number, period in zip(group, dated, strict=True):
            yield Stated(number, unit_beside(text, number), named, period)


def _subject(before: str, lead: str, after: str) -> str:
    level = _LEVEL.search(lead[-200:])
    if level and (level["moved"] or _LEVEL.search(before)):
        words = lead[-200:][: level.start()]
        words = re.sub(
            r", (?:which|included|including|primarily|classified|net)\b[^,]*,|\([^()]*\)"
            r"|,? (?:are |is |were )?(?:charged to expense|expensed)\b.*"
            r"|(?<=\w) (?:included|recorded|classified) (?:with)?in .*",
            "",
            words,
        ).strip(" ,")
        subject = _OPENER.sub("", _CLAUSE.sub("", words).strip())
        if subject and subject.lower() != "there":
            return (
                subject
                if len(subject.split()) <= _LONGEST_SUBJECT and not re.search(r"\d", subject)
                else ""
            )
    had, thing = _HAD.search(before), _THING.match(after)
    if had and thing:
        verb = had["verb"] if had["verb"] in ("paid", "repurchased", "spent") else ""
        owner = _OWNER.search(lead[-80:])
        parts = (
            owner[1].strip() if owner else "",
            re.sub(r" and\b(?: had.*)?$", "", thing[1].strip()),
            verb,
        )
        return " ".join(filter(None, parts))
    return ""


def _periods_of(group: list[Number], limit: int, periods: list[Period]) -> list[Period | None]:
    """The periods that follow the amounts, or else those that stand before them."""
    after = [own for own in periods if group[-1].end <= own.span[0] < limit]
    before = [own for own in periods if own.span[1] <= group[0].start]
    if len(after) == len(group):
        return list(after)
    if len(group) == 1:
        nearest = after[:1] or [own for own in before if own.span == before[-1].span]
        return list(nearest) if len(nearest) == 1 else [None]
    return list(before[-len(group) :]) if len(before) >= len(group) else [None] * len(group)
