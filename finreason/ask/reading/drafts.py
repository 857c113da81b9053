"""A query while it is being put together, with the evidence for it."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from finreason.rules.queries.tree import Query

Weights = Mapping[str, float]


class Draft(NamedTuple):
    query: Query
    score: float = 0.0
    features: tuple[str, ...] = ()
    explained: frozenset[str] = frozenset()  # the kinds of cue that its operations answer to
    operations: tuple[str, ...] = ()  # innermost first
    periods: tuple[str, ...] = ()  # named by the question, and not yet placed
    has_stretch: bool = False  # likewise, `the last three years`
    tightness: int = 9  # of the words that join its two sides

    def then(
        self,
        operation: str,
        query: Query,
        features: Iterable[str],
        weights: Weights,
        explains: str = "",
    ) -> "Draft":
        added = tuple(features)
        return self._replace(
            query=query,
            score=self.score + score_of(added, weights),
            features=self.features + added,
            explained=self.explained.union(explains.split()),
            operations=(*self.operations, operation) if operation else self.operations,
        )


def score_of(features: Iterable[str], weights: Weights) -> float:
    return sum(weights.get(own, 0.0) for own in features)


def best(drafts: Iterable[Draft], count: int) -> list[Draft]:
    kept: dict[object, Draft] = {}
    for draft in sorted(drafts, key=lambda own: -own.score):
        kept.setdefault((draft.query, draft.periods, draft.has_stretch), draft)
        if len(kept) == count:
            break
    return list(kept.values())
