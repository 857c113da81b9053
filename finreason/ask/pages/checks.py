"""Why a report cannot answer a question. A model always writes some program; these say no."""

import re
from collections.abc import Sequence
from itertools import pairwise

from finreason.ask.pages.search import PageIndex
from finreason.ask.pages.words import subject_words
from finreason.core.model_spellings import spell_years
from finreason.core.numbers import YEAR
from finreason.core.periods import MONTH, years_covered, years_in
from finreason.core.report import Figure
from finreason.core.units import SCALE
from finreason.models.retriever.words import term_of, tokens

NO_FIGURES = "No figures in the report fit the question."

_YEARS_LISTED = 8
_ASKS_FOR_WORDS = re.compile(
    r"(?:who|why|where|describe|explain|when (?:is|was|did|does|will)"
    r"|(?:in )?which (?!percent|share|portion|proportion|fraction)\w+)\b",
    re.IGNORECASE,
)
_LINK = r"\s?(?:[-\u2013/&,]|,?\s?(?:to|and|or|vs\.?|versus|over|than))\s?"
_DATE = re.compile(
    rf"""
    (?:
        \b(?:in|for|from|during|since|between|through|until|before|after|the|years?|fiscal)\s
      | \b(?:what\s(?:is|are|was|were)|did|(?:compared|relative|prior)\s(?:to|with))\s
      | \b(?:as|end|start|beginning|year|quarter|half|percent|percentage|{MONTH})\sof\s
      | \b(?:FY|CY|Q[1-4]|H[12]|{MONTH}\.?(?:\s\d\d?(?:st|nd|rd|th)?)?),?\s?
      | \b\d\d?[-/.]\d\d?[-/.] | \( | ['\u2019]s\s | ^
      | \b(?={YEAR}(?:{_LINK}{YEAR}|['\u2019]s|[-/]\d\d))
    )
    {YEAR}(?:{_LINK}{YEAR})*+
    (?![.,]?\d|\s?(?:%|(?:{SCALE}|per|each|apiece|units|shares|dollars|euros|pounds)\b))
    """,
    re.VERBOSE | re.IGNORECASE,
)


def asked_years(question: str) -> set[str]:
    """The years that a question uses as dates: `in 2000`, but not `a price of 2000`."""
    return {year for date in _DATE.findall(spell_years(question)) for year in years_in(date)}


def unanswerable(question: str, years: set[str], index: PageIndex) -> str | None:
    """What rules an answer out before any model is asked."""
    if _ASKS_FOR_WORDS.match(question):
        return "The question asks for words. Only figures, and yes or no, can be worked out."
    if missing := sorted(years - index.years):
        known = sorted(index.years)[-_YEARS_LISTED:]
        hint = f"It names {', '.join(known)}." if known else "It names no year."
        return f"The report has no figures for {' or '.join(missing)}. {hint}"
    subject = subject_words(question)
    if subject and not any(map(index.knows, subject)):
        return f"The report does not mention {' or '.join(map(repr, subject.values()))}."
    return None


def mismatch(
    question: str, years: set[str], figures: Sequence[Figure], index: PageIndex
) -> str | None:
    """Why these figures are not the ones that the question asks for, if they plainly are not."""
    if not figures:
        return NO_FIGURES
    if _names_another_thing(question, figures, index):
        return only_a_near_miss(question, figures[0])
    dates = [years_covered(f"{figure.row} | {figure.column}") for figure in figures]
    missing = sorted(years.difference(*dates))
    if missing and all(dates):
        return f"No figure was found for {' or '.join(missing)} to go with {figures[0].source}."
    return None


def only_a_near_miss(question: str, nearest: Figure) -> str:
    thing = " ".join(subject_words(question).values())
    return f"The report has no figures for {thing!r}. The nearest is {nearest.source}."


def _names_another_thing(question: str, figures: Sequence[Figure], index: PageIndex) -> bool:
    """`Deferred revenue` is not `Revenue`, nor `operating expenses` `Operating income`."""
    subject = set(subject_words(question))
    cited = {term for figure in figures for term in subject_words(figure.source)}
    if not cited & subject:
        return not all(map(index.knows, subject))
    labels = [set(subject_words(figure.row)) for figure in figures if figure.row is not None]
    is_loose_match = labels and len(cited & subject) == 1 and all(row - subject for row in labels)
    for first, second in pairwise(map(term_of, tokens(question))):
        is_half_cited = {first, second} <= subject and (first in cited) != (second in cited)
        if is_half_cited and (is_loose_match or not index.knows(first)):
            return True
    return False
