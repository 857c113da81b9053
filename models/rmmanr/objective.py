"""Teaches RMMANR the training set's programs.

Unlike the paper: sums and products may be taught in one order, a teacher may add its own programs
and questions, and the best epoch on dev is kept.
"""

import logging
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from itertools import accumulate, starmap
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from finreason.core.errors import InputError
from finreason.core.example import Dataset
from finreason.models.drafts import Draft, canonical, gold_draft, mentions_in, program_of
from finreason.models.retriever.evidence import Evidence, RetrievedExamples
from finreason.models.retriever.features import number_feature_count
from finreason.models.rmmanr.batches import (
    MOST_TARGETS,
    collate_inputs,
    collate_targets,
    length_buckets,
)
from finreason.models.rmmanr.config import RmmanrConfig
from finreason.models.rmmanr.encoder import new_encoder, prepare_for_training
from finreason.models.rmmanr.inputs import SCORE_FEATURES, Input
from finreason.models.rmmanr.model import Rmmanr
from finreason.models.rmmanr.symbols import Target, to_target
from finreason.models.rmmanr.teacher import Beliefs, Teacher
from finreason.models.rmmanr.writer import ProgramWriter
from finreason.rules.programs.scorer import is_correct
from finreason.rules.programs.solver import official_rows

_TEACHERS_SHARE = 0.7  # of a real question's target; the rest is its gold program

logger = logging.getLogger(__name__)


def starting_writer(
    config: RmmanrConfig, dataset: Dataset, seed: int, base: Path | None
) -> ProgramWriter:
    """A new network on a pretrained encoder, or the network in `base` to fine-tune."""
    torch.manual_seed(seed)
    if base:
        writer = ProgramWriter.load(base)
    else:
        pages = [example.question.page for example in dataset.splits["train"][:500]]
        encoder, tokenizer = new_encoder(config, (f.text for page in pages for f in page.facts))
        network = Rmmanr(encoder, config, number_feature_count() + SCORE_FEATURES)
        writer = ProgramWriter(network, tokenizer)
    prepare_for_training(writer.network.encoder, writer.network.config)
    return writer


class Lesson(NamedTuple):
    source: Input
    targets: list[Target]
    weights: list[float]


class ProgramObjective:
    def __init__(
        self,
        writer: ProgramWriter,
        train: RetrievedExamples,
        dev: RetrievedExamples,
        batch_size: int,
        seed: int,
        teacher: Teacher | None = None,
    ) -> None:
        self._writer, self._batch_size, self._seed = writer, batch_size, seed
        lessons = list(self._taught(train, teacher) if teacher else self._labelled(train))
        self.lessons = [lesson for lesson in lessons if lesson.targets]
        self._real = len(self.lessons)  # the teacher's exercises come after them
        if not self.lessons:
            raise InputError(
                "No training program can be learned: their numbers are not on their pages."
            )
        logger.info(
            "Training on %d of %d questions; the other programs are too long or use a number that "
            "is not in the input. %d inputs were truncated.",
            len(self.lessons),
            len(lessons),
            sum(bool(lesson.source.facts_cut) for lesson in lessons),
        )
        if not writer.network.numbers.is_fitted:  # fine-tuning keeps the base's scale
            writer.network.numbers.fit([lesson.source.number_features for lesson in self.lessons])
        if teacher:
            count = writer.network.config.exercises * len(train)
            exercises = starmap(self._lesson, teacher.exercises(train, count, seed))
            self.lessons += [lesson for lesson in exercises if lesson.targets]
        self._dev = [example for example, _ in dev]
        self._dev_inputs = [
            writer.inputs.build(evidence, official_rows(example.question.page.table))
            for example, evidence in dev
        ]

    def _labelled(self, train: RetrievedExamples) -> Iterator[Lesson]:
        """The facts that a gold program uses are read, whatever the retriever made of them."""
        for example, evidence in train:
            draft = self._as_taught(gold_draft(evidence.reading, example.gold))
            required = set(evidence.reading.places["fact"][mentions_in(draft)].tolist())
            yield self._lesson(evidence, {draft: 1.0}, required)

    def _taught(self, train: RetrievedExamples, teacher: Teacher) -> Iterator[Lesson]:
        all_beliefs = teacher.beliefs([evidence for _, evidence in train])
        for (example, evidence), beliefs in zip(train, all_beliefs, strict=True):
            weights = {draft: belief * _TEACHERS_SHARE for draft, belief in beliefs.items()}
            gold = gold_draft(evidence.reading, example.gold)
            weights[gold] = weights.get(gold, 0) + 1 - _TEACHERS_SHARE
            yield self._lesson(evidence, weights)

    def _lesson(
        self, evidence: Evidence, beliefs: Beliefs, required: Collection[int] = ()
    ) -> Lesson:
        rows = official_rows(evidence.reading.question.page.table)
        lesson = Lesson(self._writer.inputs.build(evidence, rows, required), [], [])
        weights: Beliefs = defaultdict(float)
        for draft, belief in beliefs.items():
            weights[self._as_taught(draft)] += belief
        for draft, weight in weights.items():
            if (target := to_target(draft, lesson.source)) is not None:
                lesson.targets.append(target)
                lesson.weights.append(weight)
        return lesson

    def _as_taught(self, draft: Draft) -> Draft:
        in_one_order = self._writer.network.config.additions.canonical_programs
        return canonical(draft) if in_one_order else draft

    def plan_epoch(self, model: Rmmanr, epoch: int) -> list[list[int]]:
        """Every real question, and as many of the exercises, which take turns."""
        real, exercises = self._real, len(self.lessons) - self._real
        turns = range(epoch * real, epoch * real + min(real, exercises))
        chosen = [*range(real), *(real + turn % exercises for turn in turns)]
        lengths = [len(self.lessons[index].source.token_ids) for index in chosen]
        random = np.random.default_rng([self._seed, epoch])
        batches = length_buckets(lengths, self._batch_size, random)
        return [[chosen[place] for place in batch] for batch in batches]

    def collate(self, indices: list[int]) -> dict[str, Tensor]:
        # A resumed plan may have had a few more: on a GPU, no two teachers are quite alike.
        lessons = [self.lessons[index % len(self.lessons)] for index in indices]
        batch = collate_inputs([lesson.source for lesson in lessons])
        drawn = [(owner, *own) for owner, lesson in enumerate(lessons) for own in _drawn(lesson)]
        owners, targets, weights = zip(*drawn, strict=True)
        batch |= {"owners": torch.tensor(owners), "weights": torch.tensor(weights)}
        return batch | collate_targets(targets, batch["option_kinds"].shape[1])

    def evaluate(self, model: Rmmanr) -> float:
        programs = [program_of(proposal.draft) for proposal in self._writer.write(self._dev_inputs)]
        return fmean(map(is_correct, programs, self._dev))


def _drawn(lesson: Lesson) -> Iterator[tuple[Target, float]]:
    """A few of its programs, weighted so that on average the loss is that of them all."""
    if len(lesson.targets) == 1:
        yield lesson.targets[0], lesson.weights[0]
        return
    ends = list(accumulate(lesson.weights))
    share, offset = ends[-1] / MOST_TARGETS, torch.rand(()).item()
    counts = Counter(bisect_left(ends, (draw + offset) * share) for draw in range(MOST_TARGETS))
    for place, count in counts.items():
        yield lesson.targets[place], count * share
