"""What the words around a figure in prose say of it, by how near to it they stand."""

import re
from collections.abc import Mapping
from functools import lru_cache

from finreason.core.report_facts import ReportFact
from finreason.models.finder.terms import Terms, terms_of

_REACH = 160  # characters
_FADING = 0.75  # of a word's weight, for each term between it and the figure
_NEXT = 3  # terms
_SCALES = frozenset({"thousand", "million", "billion", "percent"})
_ROLES = {
    name: (re.compile(f"(?:{before})\\W*$", re.IGNORECASE), re.compile(after, re.IGNORECASE))
    for name, (before, after) in {
        "lasts": ("", r"[- ](?:year|month|week|day)"),
        "supposed": (r"\b(?:an?|hypothetical|each|every)", r".{0,20}(?:[id][ne]crease|change)"),
        "compared": (r"compared (?:to|with)|\bfrom|versus|\(\d{4}", ""),
        "moved": (r"(?:crease|decline|grew|rose|fell|\bup|down|higher|lower)d?(?: of| by)?", ""),
        "part": (r"of which|includ\w+|consist\w+ of|offset by", ""),
        "bound": (r"up to|at least|than|between|exceed\w*|excess of|maximum of", ""),
        "stated": (
            r"\b(?:was|were|is|are|totall?(?:ed|ing)|amounted to|had|has)(?: approx\w+)?",
            "",
        ),
    }.items()
}


def nearness(
    fact: ReportFact, asked: Mapping[str, float], weights: Mapping[str, float]
) -> dict[str, float]:
    """`asked` is how nearly the name says each term."""
    before, after = _sides(fact.sentence, fact.cell, fact.printed)

    def said(terms: Terms) -> float:
        each = (asked.get(term, 0) * weights.get(term, 0) for term in terms)
        return sum(own * _FADING**distance for distance, own in enumerate(each))

    unasked = (weights.get(term, 0) * (1 - asked.get(term, 0)) for term in after[:_NEXT])
    return {
        "near_before": said(before),
        "near_after": said(after),
        "near": said(before) + said(after),
        "next_asked": asked.get(after[0], 0) if after else 0,
        "next_unasked": sum(unasked),
    }


def role_of(fact: ReportFact) -> dict[str, float]:
    return _roles(fact.sentence, fact.cell, fact.printed) if fact.sentence else _roles("", 0, "")


@lru_cache(maxsize=2**13)
def _sides(sentence: str, start: int, printed: str) -> tuple[Terms, Terms]:
    """The nearest first."""
    before, after = _around(sentence, start, printed)
    words = [tuple(own for own in terms_of(side) if own not in _SCALES) for side in (before, after)]
    return words[0][::-1], words[1]


@lru_cache(maxsize=2**13)
def _roles(sentence: str, start: int, printed: str) -> dict[str, float]:
    before, after = _around(sentence, start, printed)
    return {
        f"role_{name}": bool(leads.search(before[-30:]) and follows.match(after))
        for name, (leads, follows) in _ROLES.items()
    } | {"in_words": printed.isalpha()}


def _around(sentence: str, start: int, printed: str) -> tuple[str, str]:
    return sentence[max(start - _REACH, 0) : start], sentence[start + len(printed) :][:_REACH]
