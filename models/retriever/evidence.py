"""What the retriever hands to the systems that write programs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from finreason.core.example import Example, Gold
from finreason.models.boosting import Floats
from finreason.models.retriever.features import PageReading
from finreason.models.retriever.labels import label

_RULED_OUT = -20.0


@dataclass(frozen=True)
class Evidence:
    """What the retriever makes of one question. Scores are log odds."""

    reading: PageReading
    number_scores: Floats
    fact_scores: Floats

    def ranked_facts(self) -> list[int]:
        """Positions of the page's facts, best first."""
        order: list[int] = np.argsort(-self.fact_scores[:-1], kind="stable").tolist()
        return order

    @property
    def fact_probabilities(self) -> Floats:
        probabilities: Floats = expit(self.fact_scores)
        return probabilities

    def is_ruled_out(self, fact: int) -> bool:
        return bool(self.fact_scores[fact] == _RULED_OUT)

    def rules_out(self, mention: int) -> bool:
        return bool(self.number_scores[mention] == _RULED_OUT)

    def given_gold_facts(self, gold: Gold) -> "Evidence":
        """As if retrieval were perfect. Only for measuring retrieval's share of the errors."""
        _, is_gold = label(self.reading, gold)
        is_gold[-1] = True  # the question
        in_gold = is_gold[self.reading.places["fact"]]
        return replace(
            self,
            fact_scores=np.where(is_gold, np.maximum(self.fact_scores, 1), _RULED_OUT),
            number_scores=np.where(in_gold, self.number_scores, _RULED_OUT),
        )


RetrievedExamples = Sequence[tuple[Example, Evidence]]
