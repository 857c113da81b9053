"""Teaches the ranker: its templates, their classifier, and the committee's examples."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from numpy.typing import NDArray

from finreason.core.context import show_progress
from finreason.core.errors import InputError
from finreason.models.boosting import Floats, page_folds
from finreason.models.drafts import gold_draft
from finreason.models.ranker.candidates import find_candidates
from finreason.models.ranker.classifier import TemplateClassifier, clues, fit_classifier
from finreason.models.ranker.config import RankerConfig
from finreason.models.ranker.features import Sheet, describe
from finreason.models.ranker.model import Ranker, collate
from finreason.models.ranker.network import Batch, Committee
from finreason.models.ranker.templates import Template, abstracted
from finreason.models.retriever.evidence import RetrievedExamples
from finreason.models.tensors import padded
from finreason.rules.programs.solver import official_rows

Marked = tuple[Sheet, NDArray[np.bool_]]
"""A question's candidates, and which of them give the right answer."""

_LEAST_USES = 3
_TRAINING_CANDIDATES = 56


class RankingObjective:
    """With a `base`, its templates and scales are kept, and its committee is fine-tuned."""

    def __init__(
        self,
        config: RankerConfig,
        train: RetrievedExamples,
        dev: RetrievedExamples,
        batch_size: int,
        seed: int,
        base: Ranker | None,
    ) -> None:
        self._batch_size, self._seed, self._dev_size = batch_size, seed, len(dev)
        if base:
            templates, classifier = base.templates, base.classifier
            probabilities = _guess(classifier, train)
        else:
            templates, classifier, probabilities = _learn_templates(train)
        self._train = []
        for sheet, right in _marked(train, templates, classifier, probabilities):
            kept = np.lexsort((-sheet.priors, ~right))[:_TRAINING_CANDIDATES]
            self._train.append((sheet.keeping(kept), right[kept]))
        if not self._train:
            raise InputError("No candidate program gives a training answer. Add more questions.")
        self._dev = list(_marked(dev, templates, classifier, _guess(classifier, dev)))
        self.ranker = base or Ranker(templates, classifier, self._new_network(config, templates))

    def _new_network(self, config: RankerConfig, templates: list[Template]) -> Committee:
        torch.manual_seed(self._seed)
        numbers = [sheet.numbers for sheet, _ in self._train]
        candidates = [sheet.candidates for sheet, _ in self._train]
        network = Committee(config, (numbers[0].shape[1], candidates[0].shape[1]), len(templates))
        network.numbers.fit(numbers)
        network.candidates.fit(candidates)
        return network

    def plan_epoch(self, model: Committee, epoch: int) -> list[list[int]]:
        order = np.random.default_rng([self._seed, epoch]).permutation(len(self._train)).tolist()
        return [order[at : at + self._batch_size] for at in range(0, len(order), self._batch_size)]

    def collate(self, indices: list[int]) -> Batch:
        sheets, right = zip(*(self._train[index] for index in indices), strict=True)
        return collate(sheets) | {"right": padded(right)}

    def evaluate(self, model: Committee) -> float:
        scores = self.ranker.score([sheet for sheet, _ in self._dev])
        hits = (right[np.argmax(own)] for own, (_, right) in zip(scores, self._dev, strict=True))
        return float(sum(hits) / self._dev_size)


def _guess(classifier: TemplateClassifier, retrieved: RetrievedExamples) -> Floats:
    return classifier.log_probabilities([clues(evidence) for _, evidence in retrieved])


def _marked(
    retrieved: RetrievedExamples,
    templates: list[Template],
    classifier: TemplateClassifier,
    probabilities: Floats,
) -> Iterator[Marked]:
    """The questions that have a right candidate."""
    for done, (example, evidence) in enumerate(retrieved):
        rows = official_rows(example.question.page.table)
        candidates = find_candidates(evidence, rows, templates, probabilities[done])
        right = np.array([candidate.answer == example.gold.answer for candidate in candidates])
        if right.any():
            yield describe(evidence, candidates, classifier.vocabulary), right
        show_progress("Filling templates", done + 1, len(retrieved))


def _learn_templates(
    retrieved: RetrievedExamples,
) -> tuple[list[Template], TemplateClassifier, Floats]:
    """The common templates, their classifier, and its out-of-fold guesses for the retrieved."""
    all_clues = [clues(evidence) for _, evidence in retrieved]
    found = [
        abstracted(gold_draft(evidence.reading, example.gold)) for example, evidence in retrieved
    ]
    counts = Counter(own[0] for own in found if own)
    templates = [t for t, count in counts.most_common() if count >= _LEAST_USES] or list(counts)
    if not templates:
        raise InputError("No training program uses a number on its page. Check the programs.")
    known = {
        i: templates.index(own[0]) for i, own in enumerate(found) if own and own[0] in templates
    }

    def fitted(members: Sequence[int]) -> TemplateClassifier:
        return fit_classifier(
            [all_clues[i] for i in members], [known[i] for i in members], len(templates)
        )

    folds = np.array(page_folds([example.page_id for example, _ in retrieved]))
    probabilities = np.zeros((len(retrieved), len(templates)), np.float32)
    for fold in set(folds.tolist()):
        held = np.flatnonzero(folds == fold)
        classifier = fitted([i for i in known if folds[i] != fold])
        probabilities[held] = classifier.log_probabilities([all_clues[i] for i in held])
    return templates, fitted(list(known)), probabilities
