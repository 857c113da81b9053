"""The operations that a question asks for, as the tagger hears them in its whole wording."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from finreason.rules.queries.tree import COMPARISONS, NEGATIVE, Call, Infix, Query, nodes_of

# Each with the kinds of cue that let the grammar try it. A change here needs the tagger retrained.
OPERATIONS = {
    **{"+": "plus", "-": "minus", "*": "times", "/": "over", "compare": "whether more less"},
    **{"change": "change", "growth": "growth", "cagr": "compound", NEGATIVE: "fall"},
    **{"opening": "opening", "average": "average", "mean": "average", "sum": "sum"},
    **{"parts": "list", "maturities": "list ladder", "series": "list period_group", "list": "or"},
    **{"which": "which", "top": "top", "bottom": "bottom", "rank": "top", "count": "count"},
    **{"annualized": "annualized", "words": ""},
}

_ALIKE = {
    **dict.fromkeys(COMPARISONS, "compare"),
    **dict.fromkeys(("years", "quarters", "periods"), "series"),
    **{"max": "top", "min": "bottom", "among": "list"},
}
_SUREST = 5.0  # of the logarithm of the odds


class Intent(NamedTuple):
    odds: dict[str, float]  # their logarithms

    @classmethod
    def of(cls, scores: Iterable[float]) -> "Intent":
        kept = (min(max(float(own), -_SUREST), _SUREST) for own in scores)
        return cls(dict(zip(OPERATIONS, kept, strict=True)))

    @property
    def cues(self) -> frozenset[str]:
        """Those that the question implies, whether or not a listed word says them."""
        return cues_for(name for name, own in self.odds.items() if own > 0)

    def misfit(self, query: Query) -> float:
        """0 if it does just what is likeliest to be asked; otherwise how much less likely it is."""
        done = operations_of(query)
        return sum(abs(own) for name, own in self.odds.items() if (own > 0) != (name in done))


def cues_for(operations: Iterable[str]) -> frozenset[str]:
    return frozenset(" ".join(map(OPERATIONS.__getitem__, operations)).split())


def operations_of(query: Query | None) -> frozenset[str]:
    """None stands for a question that asks for words."""
    return frozenset(_operations(query) if query else ["words"]) & OPERATIONS.keys()


def _operations(query: Query) -> Iterator[str]:
    for node in nodes_of(query):
        match node:
            case Infix("-", Call("at", (one, _)), Call("at", (other, _))) if one == other:
                yield "change"
            case Infix(name) | Call(name):
                yield _ALIKE.get(name, name)
