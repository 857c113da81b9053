"""What a question is about, in the words that the report uses."""

import re
from collections.abc import Container

from finreason.core.model_spellings import spell_years
from finreason.core.periods import MONTH_NAMES
from finreason.core.units import SCALE_WORDS
from finreason.models.retriever.words import term_of, terms, tokens

# Words that say what to calculate, or when, rather than what the figures are of.
_GENERAL = frozenset(
    terms(
        """absolute account accounted across actual after all altogether amount annual annually
        approximately as attributable average before between both calculate change combined
        company compare compared comparison comprise constitute constitution contribute could
        current decline decrease difference dollar down drop during each end ended ending
        exceed f fall fell figure fiscal find financial fraction fy give greater grew grow
        growth half higher highest increase incurred involved larger largest last latest less
        level lower lowest made make maximum me mean minimum more most move
        movement number one over overall part past per percent period please portion
        previous prior proportion rate ratio recent recorded relative report reported
        represent respective respectively rise rose share since smaller smallest spend spent
        sum tell than them three through times together total two up us usd value
        variance versus vs when within year yoy"""
    )
    + terms(" ".join(SCALE_WORDS + MONTH_NAMES))
)
_SYNONYMS = (
    ("revenue", "net sales", "sales", "turnover"),
    ("net income", "net earnings", "net profit", "profit for the year"),
    ("operating income", "operating profit", "income from operations"),
    ("cost of sales", "cost of goods sold", "cost of revenue", "cogs"),
    ("earnings per share", "net income per share", "eps"),
    ("research and development", "r&d"),
    ("selling, general and administrative", "sg&a"),
    ("property, plant and equipment", "property and equipment", "pp&e"),
    ("capital expenditure", "capex"),
    ("operating expenses", "opex"),
    ("employees", "headcount", "staff"),
)
_GROUP_OF = {phrase: group for group in _SYNONYMS for phrase in group}
_PHRASE = re.compile(
    rf"\b({'|'.join(sorted(_GROUP_OF, key=len, reverse=True))})s?\b", re.IGNORECASE | re.ASCII
)
_FISCAL_YEAR = re.compile(r"\b(?:FY|CY|F)\S{0,2} ?\d+ \((\d{4})\)", re.IGNORECASE)
_PERCENT_SIGN = re.compile(r"(?<![\d(])(?<!\d )%")
_EITHER_WAY = re.compile(r"increase ?(?:/ ?\(?|or |\()decrease\)?", re.IGNORECASE)
_WANTS_PERCENT = re.compile(
    r"percent|%|portion|fraction|\bgr[eo]w|margin|(?:what|the) rate"
    r"|return|\broi\b|share of|relative",
    re.IGNORECASE,
)


def subject_words(text: str) -> dict[str, str]:
    """Each term that names a thing, with the word that it came from."""
    found = ((term_of(token), token) for token in tokens(text) if token.isalpha())
    return {term: word for term, word in found if len(term) > 1 and term not in _GENERAL}


def reword(question: str, report_text: Container[str]) -> str:
    """The question in FinQA's plain words, and in the report's own term for a thing."""

    def swap(match: re.Match[str]) -> str:
        asked = match[1].lower()
        known = [phrase for phrase in _GROUP_OF[asked] if phrase in report_text]
        return match[0] if asked in known or not known else known[0]

    plain = _FISCAL_YEAR.sub(r"\1", spell_years(question))
    return _PHRASE.sub(swap, _PERCENT_SIGN.sub("percentage", _EITHER_WAY.sub("change", plain)))


def asks_for_percent(question: str) -> bool:
    return bool(_WANTS_PERCENT.search(question))
