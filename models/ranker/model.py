"""The program ranker: trees that pick among executed candidates. It has no neural network."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors.numpy import load_file, save_file
from scipy.special import log_softmax

from finreason.core.errors import InputError
from finreason.core.example import Answer
from finreason.core.progress import Progress, no_progress
from finreason.models.boosting import Booster, Floats, fit_trees, page_folds, score_blocks
from finreason.models.drafts import Draft, Proposal, gold_draft
from finreason.models.profiles import BoostingConfig
from finreason.models.ranker.candidates import find_candidates
from finreason.models.ranker.classifier import TemplateClassifier, clues, fit_classifier
from finreason.models.ranker.features import describe
from finreason.models.ranker.templates import Template, abstracted, template_of
from finreason.models.retriever.model import Evidence, Lessons
from finreason.rules.programs.solver import Rows, official_rows

_WORDS, _WEIGHTS, _TREES = "templates.json", "templates.safetensors", "candidates.txt"
_LEAST_USES = 3


class Ranked(NamedTuple):
    draft: Draft
    answer: Answer
    log_chance: float


class _Words(BaseModel):
    templates: list[Draft]
    clues: list[str]


@dataclass(frozen=True)
class Ranker:
    templates: list[Template]
    classifier: TemplateClassifier
    trees: Booster

    def propose(self, evidence: Sequence[Evidence], rows: Sequence[Rows]) -> list[Proposal]:
        return list(map(best_answer, self.rank(evidence, rows), evidence))

    def rank(self, evidence: Sequence[Evidence], rows: Sequence[Rows]) -> list[list[Ranked]]:
        """Each question's candidates, best first; none for a page without numbers."""
        chances = self.classifier.log_chances(list(map(clues, evidence)))
        rankings: list[list[Ranked]] = []
        for own, own_rows, own_chances in zip(evidence, rows, chances, strict=True):
            candidates = find_candidates(own, own_rows, self.templates, own_chances)
            rankings.append([])
            if candidates:
                features = describe(own, candidates)
                scores = log_softmax(features[:, 0] + score_blocks(self.trees, [features])[0])
                for index in np.argsort(-scores, kind="stable"):
                    rankings[-1].append(Ranked(*candidates[index][:2], float(scores[index])))
        return rankings

    def save(self, folder: Path) -> None:
        shapes = [template.shape for template in self.templates]
        words = _Words(templates=shapes, clues=list(self.classifier.vocabulary))
        (folder / _WORDS).write_text(words.model_dump_json(), encoding="utf-8")
        save_file({"weights": self.classifier.weights}, folder / _WEIGHTS)
        self.trees.save_model(folder / _TREES)

    @classmethod
    def load(cls, folder: Path) -> "Ranker":
        words = _Words.model_validate_json((folder / _WORDS).read_bytes())
        vocabulary = {clue: index for index, clue in enumerate(words.clues)}
        return cls(
            list(map(template_of, words.templates)),
            TemplateClassifier(vocabulary, load_file(folder / _WEIGHTS)["weights"]),
            Booster(model_file=folder / _TREES),
        )


def best_answer(ranking: Sequence[Ranked], evidence: Evidence) -> Proposal:
    """The best program for the answer that has the most probability over all its programs."""
    if not ranking:
        return Proposal((), 0.0, ())
    belief: dict[Answer, float] = {}
    for _, answer, log_chance in ranking:
        belief[answer] = belief.get(answer, 0) + float(np.exp(log_chance))
    best = max(ranking, key=lambda ranked: (belief[ranked.answer], ranked.log_chance))
    reading = evidence.reading
    used = {a.mention for r in ranking for s in r.draft for a in (s.left, s.right)} - {None}
    facts = sorted(set(reading.places["fact"][list(used)].tolist()) - {len(reading.facts) - 1})
    return Proposal(best.draft, belief[best.answer], tuple(reading.facts[f].key for f in facts))


def train_ranker(
    lessons: Lessons,
    config: BoostingConfig,
    seed: int,
    base: Ranker | None = None,
    progress: Progress = no_progress,
) -> Ranker:
    """With a `base`, its templates are kept and trees are added to its own."""
    all_clues = [clues(evidence) for _, evidence in lessons]
    if base:
        templates, classifier = base.templates, base.classifier
        chances = classifier.log_chances(all_clues)
    else:
        templates, classifier, chances = _learn_templates(lessons, all_clues)
    features, labels = [], []
    for done, (example, evidence) in enumerate(lessons):
        rows = official_rows(example.question.page.table)
        candidates = find_candidates(evidence, rows, templates, chances[done])
        right = np.array([candidate.answer == example.gold.answer for candidate in candidates])
        if right.any():
            features.append(describe(evidence, candidates))
            labels.append(right)
        progress("Filling templates", done + 1, len(lessons))
    if not features:
        raise InputError(
            "No candidate program gives a training question's answer. Add more questions."
        )
    trees = fit_trees(
        features,
        labels,
        config,
        start=base and base.trees,
        on_tree=lambda done: progress("Training the ranker", done, config.trees),
        objective=_softmax_objective(features, labels),
        feature_fraction=0.25,
        min_sum_hessian_in_leaf=3,
        seed=seed,
    )
    return Ranker(templates, classifier, trees)


def _learn_templates(
    lessons: Lessons, all_clues: list[set[str]]
) -> tuple[list[Template], TemplateClassifier, Floats]:
    """The common templates, their classifier, and its out-of-fold guesses for the lessons."""
    found = [
        abstracted(gold_draft(evidence.reading, example.gold)) for example, evidence in lessons
    ]
    counts = Counter(own[0] for own in found if own)
    templates = [t for t, count in counts.most_common() if count >= _LEAST_USES] or list(counts)
    known = {
        i: templates.index(own[0]) for i, own in enumerate(found) if own and own[0] in templates
    }

    def fitted(members: list[int]) -> TemplateClassifier:
        return fit_classifier(
            [all_clues[i] for i in members], [known[i] for i in members], len(templates)
        )

    folds = np.array(page_folds([example.page_id for example, _ in lessons]))
    chances = np.zeros((len(lessons), len(templates)), np.float32)
    for fold in set(folds.tolist()):
        held = np.flatnonzero(folds == fold)
        classifier = fitted([i for i in known if folds[i] != fold])
        chances[held] = classifier.log_chances([all_clues[i] for i in held])
    return templates, fitted(list(known)), chances


def _softmax_objective(
    features: list[Floats], labels: list[NDArray[np.bool_]]
) -> Callable[[NDArray[Any], object], tuple[NDArray[Any], NDArray[Any]]]:
    """Minus the log of the probability that a question's right candidates have together."""
    sizes = [len(block) for block in labels]
    starts, right = np.cumsum([0, *sizes[:-1]]), np.concatenate(labels)
    prior = np.concatenate([block[:, 0] for block in features])

    def shares(weights: NDArray[Any]) -> NDArray[Any]:
        result: NDArray[Any] = weights / np.add.reduceat(weights, starts).repeat(sizes)
        return result

    def gradients(scores: NDArray[Any], _: object) -> tuple[NDArray[Any], NDArray[Any]]:
        weights = np.exp((scores + prior).astype(np.float64).clip(-80, 80))
        chance = shares(weights)
        return chance - shares(weights * right), chance * (1 - chance)

    return gradients
