"""What a question says: its terms, its years, and the cue words that hint at the calculation."""

import re

import numpy as np

from finreason.models.boosting import Floats
from finreason.models.retriever.mentions import scale_of
from finreason.models.retriever.words import Lexicon, term_of, tokens, years

_CUES = {
    "percent": r"percent|%",
    "share": r"(?:percent(?:age)?|portion|proportion|fraction|% \(  % \)|%) of(?! (?:the )?(?:change|increase|decrease|growth|decline))",  # noqa: E501
    "as_share": r"as an? (?:percent|%|portion)",
    "ratio": r"\bratio\b|times",
    "change": r"change|variation|fluctuat",
    "increase": r"increas|\bgr[eo]w|\brise",
    "decrease": r"decreas|declin|reduc|\bdrop",
    "rate": r"\brate\b",
    "difference": r"differen|\brange\b",
    "average": r"averag|\bmean\b",
    "total": r"total",
    "sum": r"\bsum\b|combined|together",
    "return": r"return|\broi\b",
    "yes_no": r"^(?:was|is|did|were|are|does|do)\b|greater|larger|higher than|more than|outperform",
    "extreme": r"highest|lowest|maximum|minimum|largest|greatest|smallest",
    "supposing": r"\bif\b|assum|would|without|exclud",
    "per": r"\bper\b|\beach\b",
    "value": r"value|cost|spent|paid",
    "span": r"\bfrom\b.*\bto\b|through|\d{4} ?- ?\d{4}",
    "between": r"between",
    "during": r"during",
    "due_to": r"due to|attribut|related to",
    "several_years": r"(?:two|three|four|five|[2-5])[ -]year",
    "later": r"after|next",
    "how_many": r"how many|number of",
    "net": r"\bnet\b",
    "compared": r"compar",
}
_CUE_PATTERNS = [re.compile(pattern) for pattern in _CUES.values()]
_COUNT_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = re.compile(rf"\b(?:({'|'.join(_COUNT_WORDS)})\b|([2-9])[ -]years?|(12|24|36|48) months)")
_LEADS = {
    "of": ("of",),
    "to": ("to", "than", "with", "over"),
    "from": ("from", "since", "between"),
    "verb": ("is", "are", "was", "were", "did", "does"),
    "in": ("in", "for", "during", "at"),
    "and": ("and", "or"),
}
_LEAD_OF = {word: index for index, words in enumerate(_LEADS.values()) for word in words}

LEADS = tuple(_LEADS)
CUES = (*_CUES, "years", "year_span", "scale", "count", "length")


class Query:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text = text.lower()
        self.terms: list[str] = []
        self.year_leads: dict[int, int] = {}
        leads, lead = [], len(LEADS)
        for token in tokens(text):
            lead = _LEAD_OF.get(token, lead)
            if token.isdigit() and len(token) == 4:
                self.year_leads.setdefault(int(token), lead)
            if term := term_of(token):
                self.terms.append(term)
                leads.append(lead)
        # For each term, the last linking word before it: "percent OF debt IS leases".
        self.leads: Floats = np.eye(len(LEADS) + 1, dtype=np.float32)[leads, :-1]
        self.rarity = np.array([lexicon.in_facts(term) for term in self.terms], np.float32)
        self.specificity = np.array([lexicon.in_questions(t) for t in self.terms], np.float32)
        self.years = list(dict.fromkeys(years(self.text)))
        self.scale = scale_of(self.text)
        self.count = _count(self.text)
        self.cues: Floats = np.array(
            [
                *(bool(pattern.search(self.text)) for pattern in _CUE_PATTERNS),
                min(len(self.years), 4) / 2,
                min(max(self.years) - min(self.years), 6) / 3 if self.years else 0,
                self.scale / 6,
                min(self.count, 6) / 3,
                min(len(self.terms), 30) / 10,
            ],
            np.float32,
        )


def _count(text: str) -> int:
    """How many things the question speaks of: 3 in "three programs" and in "36 months"."""
    match = _COUNT.search(text)
    if match is None:
        return 0
    word, digit, months = match.groups()
    return _COUNT_WORDS.index(word) + 1 if word else int(digit or int(months) // 12)
