"""Turns text into comparable terms, and knows how rare each is."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from pydantic import BaseModel

from finreason.core.model_spellings import model_years
from finreason.core.numbers import looks_like_year
from finreason.core.page import Fact
from finreason.core.periods import MONTH_NAMES

_TOKEN = re.compile(r"\b[1-4](?:st|nd|rd|th)\b|[a-z]+|\d+(?:\.\d+)?")
# FinQA's text has 2019 for an apostrophe and 2022 for a bullet, and glues days to years.
_APOSTROPHE = re.compile(r"2019s\b")
_BULLET = re.compile(r"(?:^|(?<=[:;.] )|(?<=; and ))2022 ")
_GLUED_DAY = re.compile(r"\d(?<=[a-z.] \d)\d?(?=(?:19|20)\d\d\b)")
_TWO_DIGITS = re.compile(r"\d\d")
_SUFFIX = re.compile(r"(?<=[a-z]{3})(?:ies|ing|ed|es|(?<!s)s|e|y)$")
_STOP_WORDS = frozenset(
    """a an and are as at be been by did do does for from had has have how if in is it its many
    much of on or our s that the their there these this to was we were what which will with
    would""".split()  # noqa: SIM905
)
_ALIASES = {
    **{"1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth"},
    "one": "1",
    "two": "2",
    "three": "3",
    "four": "4",
    "five": "5",
    "percentage": "percent",
    **{month[:3]: month for month in MONTH_NAMES},
}


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text.lower())


@lru_cache(maxsize=100_000)
def term_of(token: str) -> str:
    """A token's stem; empty for years and for words that say nothing of the subject."""
    if token in _STOP_WORDS or looks_like_year(token):
        return ""
    return _SUFFIX.sub("", _ALIASES.get(token, token))[:7]


def terms(text: str) -> list[str]:
    return [term for token in tokens(text) if (term := term_of(token))]


@lru_cache(maxsize=10_000)
def years(text: str) -> tuple[int, ...]:
    if not _TWO_DIGITS.search(text):
        return ()
    return tuple(map(int, model_years(_GLUED_DAY.sub("", _APOSTROPHE.sub("", text)))))


def placed_years(fact: Fact) -> list[tuple[int, int]]:
    """Each year in a sentence, with its offset."""
    is_finqa = fact.text.endswith((" .", " ;"))  # nobody else spaces their punctuation so
    return [
        (int(date.literal), date.start)
        for date in (quantity.number for quantity in fact.quantities if quantity.is_date)
        if looks_like_year(date.literal) and not (is_finqa and _BULLET.match(fact.text, date.start))
    ]


class Rarity(BaseModel):
    """Inverse document frequencies of terms in some texts."""

    texts: int
    counts: dict[str, int]

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Rarity":
        term_sets = [set(terms(text)) for text in texts]
        counts = Counter(term for term_set in term_sets for term in term_set)
        return cls(texts=len(term_sets), counts={t: n for t, n in sorted(counts.items()) if n > 2})

    def __call__(self, term: str) -> float:
        return math.log((self.texts + 3) / self.counts.get(term, 2))


class Lexicon(BaseModel):
    in_facts: Rarity
    in_questions: Rarity
