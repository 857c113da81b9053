"""Fits a finder to lessons: shortlists whose right candidates are known."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from finreason.models.finder.features import USUAL_NEED, Needs, features_of
from finreason.models.finder.matching import ANYWHERE
from finreason.models.finder.model import FinderModel, rows_of
from finreason.models.finder.network import FinderNetwork, RankedList, trained
from finreason.models.finder.shortlist import ANOTHER_YEAR, SAME_YEAR, Shortlist
from finreason.models.finder.vectors import WordVectors

_RATE, _TUNING_RATE = 4e-3, 4e-4
_REMOVED, _UNDATED, _NARROWED = 0.4, 0.06, 0.1  # the shares of lessons that are also taught so
_NEED_PRIOR = 2.5  # companies


class FinderLesson(NamedTuple):
    shortlist: Shortlist
    is_right: NDArray[np.bool_]  # for each candidate
    company: str
    weight: float = 1.0


def fit_finder(
    lessons: Sequence[FinderLesson], vectors: WordVectors, epochs: int, seed: int
) -> FinderModel:
    needs = _needs(lessons)
    names = tuple(features_of(lessons[0].shortlist, needs))
    lists = list(_lists(lessons, needs, names, seed))
    network = trained(FinderNetwork.untrained(lists, seed), lists, epochs, _RATE, seed)
    return FinderModel(vectors, network, names, needs)


def tune_finder(
    base: FinderModel, lessons: Sequence[FinderLesson], epochs: int, seed: int
) -> FinderModel:
    """Give some of the base's lessons too, so that it forgets little."""
    lists = list(_lists(lessons, base.needs, base.features, seed))
    return replace(base, network=trained(base.network, lists, epochs, _TUNING_RATE, seed))


def _needs(lessons: Sequence[FinderLesson]) -> Needs:
    """A company counts once for a term, and a term of few companies stays near the usual."""
    said: dict[tuple[str, str], list[float]] = defaultdict(list)
    for shortlist, is_right, company, _ in lessons:
        if is_right.any():
            best = shortlist.said[:, is_right, ANYWHERE].max(1).tolist()
            for term, likeness in zip(shortlist.terms, best, strict=True):
                said[term, company].append(likeness)
    companies, sums = Counter(term for term, _ in said), defaultdict[str, float](float)
    for (term, _), own in said.items():
        sums[term] += fmean(own)
    return {
        term: round((sums[term] + _NEED_PRIOR * USUAL_NEED) / (count + _NEED_PRIOR), 2)
        for term, count in sorted(companies.items())
        if count >= 3 and not term[0].isdigit()
    }


def _lists(
    lessons: Sequence[FinderLesson], needs: Needs, names: tuple[str, ...], seed: int
) -> Iterator[RankedList]:
    """Without its figure, or narrowed to a place that no line has, a lesson teaches `none`.

    In another period, it teaches that the name decides: the executor may work the period out.
    """
    random = Random(seed)
    for shortlist, is_right, _, weight in lessons:
        yield RankedList(rows_of(shortlist, needs, names), is_right, weight)
        if not is_right.any() or is_right.all():
            continue
        if random.random() < _REMOVED:
            rest = rows_of(shortlist.only(~is_right), needs, names)
            yield RankedList(rest, is_right[~is_right], 0.6 * weight)
        if random.random() < _NARROWED:
            narrowed = rows_of(_in_another_place(shortlist, random), needs, names)
            yield RankedList(narrowed, np.zeros_like(is_right), weight)
        if shortlist.wanted.period and random.random() < _UNDATED:
            fit = np.float32(random.choice([ANOTHER_YEAR, SAME_YEAR]))
            periods = np.where(is_right, fit, shortlist.traits["period"])
            moved = replace(shortlist, traits={**shortlist.traits, "period": periods})
            yield RankedList(rows_of(moved, needs, names), is_right, weight)


def _in_another_place(shortlist: Shortlist, random: Random) -> Shortlist:
    """As if `in Japan` were added, and the lines spoke at best of Asia."""
    likeness = np.full_like(shortlist.said[:1], random.choice([0, 0, 0.3, 0.6, 0.8]))
    return replace(
        shortlist,
        terms=(*shortlist.terms, "_place"),
        rarities=np.append(shortlist.rarities, np.float32(random.uniform(0.5, 1))),
        is_proper=np.append(shortlist.is_proper, True),
        said=np.concatenate([shortlist.said, likeness * (shortlist.said.max(0) > 0)]),
    )
