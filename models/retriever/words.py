"""Turns text into comparable terms, and knows how rare each is."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from pydantic import BaseModel

from finreason.core.numbers import looks_like_year

_TOKEN = re.compile(r"[a-z]+|\d+(?:\.\d+)?")
_YEAR = re.compile(r"(?<![\d.,$])(?<!\$ )\d{4}(?![\d%]|[.,]\d|[a-z]\b)")
_SHORT_DATE = re.compile(r"\b\d{1,2}/\d{1,2}/(\d\d)\b|\b(?:fy|[a-z]{3}-)\s?(\d\d)\b")
_SUFFIX = re.compile(r"(?<=[a-z]{3})(?:ies|ing|ed|es|(?<!s)s|e|y)$")
_STOP_WORDS = frozenset(
    """a an and are as at be been by did do does for from had has have how if in is it its many much
    of on or our s that the their there these this to was we were what which will with would""".split()  # noqa: SIM905
)
_ALIASES = {
    "1st": "first",
    "one": "1",
    "two": "2",
    "three": "3",
    "four": "4",
    "five": "5",
    "percentage": "percent",
    **{
        month[:3]: month
        for month in (
            *("january", "february", "march", "april", "june", "july", "august"),
            *("september", "october", "november", "december"),
        )
    },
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


def years(text: str) -> list[tuple[int, int]]:
    """Each year in the text, with its offset. `12/31/07` and `FY24` count."""
    found = [(int(m[0]), m.start()) for m in _YEAR.finditer(text) if looks_like_year(m[0])]
    for match in _SHORT_DATE.finditer(text.lower()):
        short = int(match[1] or match[2])
        found.append((short + (1900 if short > 70 else 2000), match.start()))
    return sorted(found, key=lambda year: year[1])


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
