"""A ranker that is trained only to teach RMMANR. It is no part of the finished model."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from finreason.core.context import run_context, show_progress
from finreason.models.drafts import Draft
from finreason.models.profiles import cpu
from finreason.models.ranker.model import Ranker
from finreason.models.ranker.objective import RankingObjective
from finreason.models.retriever.evidence import Evidence, RetrievedExamples
from finreason.models.retriever.model import Retriever
from finreason.models.rmmanr.transplants import transplants
from finreason.models.training.loop import train
from finreason.rules.programs.solver import official_rows

Beliefs = dict[Draft, float]

# No model's id includes these: if they change, raise the version of RMMANR's family.
_COMMITTEE, _TRAINING = cpu().ranker.model_copy(update={"members": 4}), cpu().ranker_training
_LEAST_BELIEF = 0.006
_QUESTIONS_AT_ONCE = 256


@dataclass(frozen=True)
class Teacher:
    retriever: Retriever
    ranker: Ranker

    @classmethod
    def trained(
        cls,
        retriever: Retriever,
        examples: RetrievedExamples,
        dev: RetrievedExamples,
        seed: int,
        folder: Path,
    ) -> "Teacher":
        objective = RankingObjective(_COMMITTEE, examples, dev, _TRAINING.batch_size, seed, None)
        network, activity = objective.ranker.network, "Training the teacher"
        with run_context(copy_state=None):  # a store holds one state for a model: the student's
            train(network, objective, _TRAINING, seed=seed, state_folder=folder, activity=activity)
        return cls(retriever, objective.ranker)

    def beliefs(self, evidence: Sequence[Evidence]) -> Iterator[Beliefs]:
        """For each question, the probabilities of its likely programs."""
        for start in range(0, len(evidence), _QUESTIONS_AT_ONCE):
            chunk = evidence[start : start + _QUESTIONS_AT_ONCE]
            rows = [official_rows(own.reading.question.page.table) for own in chunk]
            for ranking in self.ranker.rank(chunk, rows):
                found = ((ranked.draft, math.exp(ranked.log_probability)) for ranked in ranking)
                yield {draft: belief for draft, belief in found if belief >= _LEAST_BELIEF}

    def exercises(
        self, examples: RetrievedExamples, count: int, seed: int
    ) -> Iterator[tuple[Evidence, Beliefs]]:
        """New questions on these examples' pages, a few at a time so that memory stays small."""
        questions, done = islice(transplants(examples, seed), count), 0
        while chunk := list(islice(questions, _QUESTIONS_AT_ONCE)):
            evidence = self.retriever.retrieve(chunk)
            yield from zip(evidence, self.beliefs(evidence), strict=True)
            done += len(chunk)
            show_progress("Setting exercises", done, count)
