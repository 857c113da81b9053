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
from finreason.models.finder.shortlist import ANOTHER_YEAR, SAME_YEAR, Shortlist
from finreason.models.finder.trees import RankedList, fit_trees
from finreason.models.finder.vectors import WordVectors

_SETTINGS = {
    "num_leaves": 20,
    "max_depth": 7,
    "feature_fraction": 0.25,
    "min_sum_hessian_in_leaf": 2.0,
    "lambda_l2": 15,
    "max_delta_step": 2.0,
    "max_bin": 31,
}
_TOTAL_RATE = 24  # trees times the learning rate
_REMOVED, _UNDATED = 0.4, 0.06  # the shares of lessons that are also taught so
_NEED_PRIOR = 2.5  # companies
# More of these is never worse, and more of those never better.
_GOOD = ("said_own", "said_near", "said_anywhere", "same_", "cosine_", "lead_", "both_", "rough")
_BAD = ("lacks", "worst_", "contradicts", "basis_differs", "unasked_LABEL", "as_good_and_plainer")


class Lesson(NamedTuple):
    shortlist: Shortlist
    is_right: NDArray[np.bool_]  # for each candidate
    company: str
    weight: float = 1.0


def fit_finder(
    lessons: Sequence[Lesson], vectors: WordVectors, trees: int, seed: int
) -> FinderModel:
    needs = _needs(lessons)
    names = tuple(features_of(lessons[0].shortlist, needs))
    settings = _settings(names, seed) | {"learning_rate": min(_TOTAL_RATE / trees, 0.3)}
    fitted = fit_trees(list(_lists(lessons, needs, names, seed)), trees, settings)
    return FinderModel(vectors, fitted, names, needs)


def tune_finder(base: FinderModel, lessons: Sequence[Lesson], trees: int, seed: int) -> FinderModel:
    """Adds small trees. Give some of the base's lessons too, so that it forgets little."""
    settings = _settings(base.features, seed) | {"learning_rate": 0.04, "num_leaves": 8}
    lists = list(_lists(lessons, base.needs, base.features, seed))
    return replace(base, trees=fit_trees(lists, trees, settings, base.trees))


def _settings(names: Sequence[str], seed: int) -> dict[str, object]:
    directions = [name.startswith(_GOOD) - name.startswith(_BAD) for name in names]
    return _SETTINGS | {"monotone_constraints": directions, "seed": seed}


def _needs(lessons: Sequence[Lesson]) -> Needs:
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
    lessons: Sequence[Lesson], needs: Needs, names: tuple[str, ...], seed: int
) -> Iterator[RankedList]:
    """Without its right figure a lesson teaches `none`.

    With it in another period, it teaches that the name decides: the executor may work that out.
    """
    random = Random(seed)
    for shortlist, is_right, _, weight in lessons:
        yield RankedList(rows_of(shortlist, needs, names), is_right, weight)
        if not is_right.any() or is_right.all():
            continue
        if random.random() < _REMOVED:
            rest = rows_of(shortlist.only(~is_right), needs, names)
            yield RankedList(rest, is_right[~is_right], 0.6 * weight)
        if shortlist.wanted.period and random.random() < _UNDATED:
            fit = np.float32(random.choice([ANOTHER_YEAR, SAME_YEAR]))
            periods = np.where(is_right, fit, shortlist.traits["period"])
            moved = replace(shortlist, traits={**shortlist.traits, "period": periods})
            yield RankedList(rows_of(moved, needs, names), is_right, weight)
