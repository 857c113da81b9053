"""Why a report cannot answer a question. A model always writes some program; these say no."""

from collections.abc import Sequence

from finreason._ask_search import PageIndex
from finreason._ask_words import subject_words
from finreason.core.periods import years_in
from finreason.core.report import Figure

_YEARS_LISTED = 8


def missing_from_report(question: str, index: PageIndex) -> str | None:
    if missing := sorted(set(years_in(question)) - index.years):
        known = sorted(index.years)[-_YEARS_LISTED:]
        hint = f"It names {', '.join(known)}." if known else "It names no year."
        return f"The report has no figures for {' or '.join(missing)}. {hint}"
    subject = subject_words(question)
    if subject and not any(map(index.knows, subject)):
        return _never_mentioned(list(subject.values()))
    return None


def mismatch(question: str, figures: Sequence[Figure], index: PageIndex) -> str | None:
    """Why these figures are not the ones that the question asks for, if they plainly are not."""
    if not figures:
        return "No figure in the report fits the question."
    subject = subject_words(question)
    unknown = [word for term, word in subject.items() if not index.knows(term)]
    if unknown and not any(_is_named(figure, set(subject), len(unknown)) for figure in figures):
        return _never_mentioned(unknown)
    dates = [years_in(f"{figure.row} | {figure.column}") for figure in figures]
    missing = sorted(set(years_in(question)).difference(*dates))
    if missing and all(dates):
        return f"No figure was found for {' or '.join(missing)} to go with {figures[0].source}."
    return None


def _is_named(figure: Figure, subject: set[str], unknown: int) -> bool:
    """Whether the question singles this figure out, though some of its words are unknown."""
    label = subject_words(figure.row or "").keys()
    shared = subject & subject_words(figure.source).keys()
    return len(shared) > unknown or bool(shared and figure.row and label <= subject)


def _never_mentioned(words: list[str]) -> str:
    return f"The report does not mention {' or '.join(f'{word!r}' for word in words)}."
