"""Questions that only ask for a figure as printed, which FinQA never does and no model learns."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from finreason.ask.calculation import SIZES, Leaf
from finreason.ask.checks import only_a_near_miss
from finreason.ask.search import PageIndex
from finreason.core.numbers import find_numbers
from finreason.core.periods import MONTH, years_in
from finreason.core.report import Figure
from finreason.models.retriever.words import term_of, terms, tokens

_FILLER = "amount value company year fiscal fy end ended ending report reported"
_CELLS_NAMED = 5
_MAY_COMBINE_CELLS = re.compile(r"\b(?:total|sum|average|change)\b", re.IGNORECASE)
_TOTAL = re.compile(r"\btotal\b", re.IGNORECASE)
_ENDING = re.compile(r"(?:(?<=x)|(?<=ss|ch|sh))es$|(?<=\w\w)(?<!s)s$|(?<=percent)age$")


class _Hit(NamedTuple):
    page: int
    literal: str
    figure: Figure


def look_up(question: str, index: PageIndex) -> Leaf | str | None:
    """The figure that the question names, or why no one figure is it. None leaves it to a model."""
    hits = list(_hits(question, index, _whole_words))
    if not hits:  # `total net sales`, where the one cell that fits says only `Net sales`
        hits = list(_hits(_TOTAL.sub("", question), index, _whole_words))
        hits = hits if len(hits) == 1 else []
    if not hits:
        near = next(_hits(question, index, terms), None)
        return only_a_near_miss(question, near.figure) if near else None
    fullest = max(hits, key=lambda hit: sum(map(bool, hit.figure.unit)))
    differing = [hit for hit in hits if not _agree(hit.figure, fullest.figure)]
    if not differing:
        return Leaf(fullest.literal, fullest.figure)
    if _MAY_COMBINE_CELLS.search(question) and len({hit.page for hit in hits}) == 1:
        return None
    named = [f"{hit.figure.text} ({hit.figure.source})" for hit in (fullest, *differing)]
    more = f"; and {len(named) - _CELLS_NAMED:,} more" if len(named) > _CELLS_NAMED else ""
    return f"The question fits cells that differ: {'; '.join(named[:_CELLS_NAMED])}{more}."


def _hits(question: str, index: PageIndex, words: Callable[[str], Iterable[str]]) -> Iterator[_Hit]:
    """Each figure whose labels account for every word and year of the question."""
    filler = set(words(_FILLER))
    asked, years = set(words(question)) - filler, set(years_in(question))
    for page, (label, *cells) in index.rows_sharing_a_term(question):
        named = set(words(label.text)) - filler
        if not named or not named - {"total"} <= asked:
            continue
        for cell in cells:
            labels = f"{cell.row} | {cell.column}"
            if asked <= set(words(labels)) and years <= set(years_in(labels)):
                yield from (_Hit(page, n.literal, cell.cite(n)) for n in find_numbers(cell.text))


def _whole_words(text: str) -> Iterator[str]:
    """Singular words rather than stems, which take `internal` for `international`."""
    for token in filter(term_of, tokens(text)):
        if re.fullmatch(MONTH, token):
            yield token[:3]
        elif not token.startswith(term_of(token)):  # another spelling, as `1st` is of `first`
            yield term_of(token)
        else:
            yield _ENDING.sub("", re.sub("ies$", "y", token))


def _agree(one: Figure, other: Figure) -> bool:
    """The same amount, taking a unit that only one of them states to hold for both."""
    first, second = one.unit.within(other.unit), other.unit.within(one.unit)
    return first.currency == second.currency and math.isclose(
        one.value * SIZES.get(first.scale, 1), other.value * SIZES.get(second.scale, 1)
    )
