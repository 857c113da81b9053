"""How much of a question each of a page's texts shares."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from finreason.models.boosting import Floats
from finreason.models.retriever.query import Query
from finreason.models.retriever.words import Rarity, terms

Columns = dict[str, Floats]


class TermIndex:
    """Texts, indexed by term. A text may repeat, as a row's label does for each of its cells."""

    def __init__(self, texts: Sequence[str], rarity: Rarity) -> None:
        slots = {text: slot for slot, text in enumerate(dict.fromkeys(texts))}
        self._slots = np.array([slots[text] for text in texts], np.intp)
        self._holders: dict[str | tuple[str, str], list[int]] = defaultdict(list)
        self._short = [(slot, text.lower()) for text, slot in slots.items() if len(text) < 80]
        self._all_short = "\n".join(text for _, text in self._short)
        weights = []
        for text, slot in slots.items():
            own = terms(text)
            distinct = dict.fromkeys(own)
            keys: list[str | tuple[str, str]] = [*distinct, *dict.fromkeys(pairwise(own))]
            for key in keys:
                self._holders[key].append(slot)
            weights.append(sum(map(rarity, distinct)))
        self._weights = np.array(weights, np.float32)

    def overlap(self, query: Query) -> tuple[Floats, Columns]:
        """Which of the question's terms each text holds (texts, terms), and measures of that."""
        holds = np.zeros((len(self._weights), len(query.terms)), np.float32)
        for place, term in enumerate(query.terms):
            # Extraction runs words together: "nasdaqcomposite index".
            if len(term) > 4 and term in self._all_short:
                holds[[slot for slot, text in self._short if term in text], place] = 1
            if term in self._holders:
                holds[self._holders[term], place] = 1
        pairs = np.zeros(len(holds), np.float32)
        for pair in pairwise(query.terms):
            if pair in self._holders:
                pairs[self._holders[pair]] += 1
        telling = query.specificity / np.maximum(holds.sum(0), 1)  # few other texts hold these
        columns = {
            "cover": share(holds, query.rarity),
            "specific": share(holds, query.specificity),
            "telling": holds @ telling / 10,
            "precision": np.minimum(holds @ query.rarity / (self._weights + 0.5), 1),
            "pairs": np.minimum(pairs, 6) / 2,
        }
        return holds[self._slots], {name: value[self._slots] for name, value in columns.items()}


def share(holds: Floats, weights: Floats) -> Floats:
    """The weighted share of the question's terms that each row of `holds` has."""
    return holds @ weights / (weights.sum() + 1)


def with_standing(prefix: str, columns: Columns) -> Columns:
    """Each measure, with its gap to the page's best and its rank."""
    result = {}
    for name, value in columns.items():
        distinct = np.array(sorted(set(value.tolist())), value.dtype)  # np.unique is slower
        place = distinct.searchsorted(value)
        result[f"{prefix}_{name}"] = value
        result[f"{prefix}_{name}_gap"] = value - distinct[-1:]
        result[f"{prefix}_{name}_rank"] = (1 / (len(distinct) - place)).astype(np.float32)
    return result


def as_matrix(columns: Columns, rows: int) -> Floats:
    """One row for each thing described; a single value is repeated down its column."""
    matrix = np.empty((rows, len(columns)), np.float32)
    for place, value in enumerate(columns.values()):
        matrix[:, place] = value
    return matrix
