"""What a sentence takes from those before it: a period, a list's lead-in, and whom it is about."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from finreason.core.periods import MONTH, Period, find_periods
from finreason.documents.facts.prose.dating import period_lists

_REACH = 3  # passages, from the last that had figures
_OPENING_WORDS = 4
_LONGEST_LEAD_IN = 200
_MOST_NAMES = 4
_OF_A_TABLE = re.compile(r"\btables?\b|\(in \w+", re.IGNORECASE)
_PRESENT = re.compile(r"\b(?:is|are|has|have|provides?|may|will|bears?|includes?|remains?)\b")
PAST = re.compile(r"\b(?:was|were|had|totall?ed|increased|decreased)\b")
_THIS_YEAR = re.compile(r"\b(?:current|this) (?:fiscal |financial )?(?:year|quarter|period)\b")
_NAME = re.compile(
    rf"(?<=[a-z,] )(?!(?i:{MONTH})\b|Company|Group|Board|Fiscal|Note|Item|The\b)"
    r"[A-Z][\w&-]+(?: [A-Z][\w&-]+)*"
)


class Thread(NamedTuple):
    """Sentences that follow one another under a heading."""

    passage: int = 0  # the last of them
    heading: str = ""
    period: Period = Period()
    names: str = ""  # in the sentence that gave the period: `In May 2024, we bought Quay Tools.`
    lead_in: str = ""


class Narrative:
    def __init__(self) -> None:
        self._thread = Thread()

    def before(self, passage: int, heading: str) -> Thread:
        if self._thread.heading == heading and passage - self._thread.passage <= _REACH:
            return self._thread
        return Thread(heading=heading)

    def add(
        self, passage: int, heading: str, text: str, periods: Sequence[Period], has_figures: bool
    ) -> None:
        """A period that opens a sentence holds for the run of figures after it."""
        earlier = thread = self.before(passage, heading)
        is_lead_in = text.endswith(":") and not _OF_A_TABLE.search(text)
        dated = (own for own in period_lists(text, periods) if own.role == "own" and " " in text)
        first = next((own for own in dated if own.periods[0].year or own.periods[0].quarter), None)
        if first:
            opens = text.count(" ", 0, first.start) <= _OPENING_WORDS
            if opens or is_lead_in or thread.period == Period():
                names = ", ".join(list(dict.fromkeys(_NAME.findall(text)))[:_MOST_NAMES])
                thread = thread._replace(period=first.periods[0], names=names)
        if is_lead_in:
            thread = thread._replace(lead_in=text[-_LONGEST_LEAD_IN:])
        if has_figures or thread is not earlier:
            self._thread = thread._replace(passage=passage)


def period_carried(thread: Thread, text: str) -> Period:
    """What is so now does not take the day on which something once happened."""
    if thread.period == Period():
        named = period_lists(thread.heading, find_periods(thread.heading))
        return named[0].periods[0] if named else Period()
    is_now = _PRESENT.search(text) and not (PAST.search(text) or thread.lead_in)
    return Period() if is_now or _THIS_YEAR.search(text) else thread.period


def topic_carried(thread: Thread, text: str, periods: Sequence[Period]) -> str:
    """A sentence that opens with a period of its own has turned to something else."""
    is_new = any(own.year and text.count(" ", 0, own.span[0]) <= _OPENING_WORDS for own in periods)
    return thread.lead_in or ("" if is_new else thread.names)
