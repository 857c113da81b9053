"""The retriever: one set of trees scores every number as an operand, a second scores every fact."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from finreason.core.errors import InputError
from finreason.core.example import Example, Gold, Question
from finreason.core.page import Page
from finreason.core.progress import Progress, no_progress
from finreason.models.boosting import (
    Booster,
    Floats,
    fit_trees,
    out_of_fold_scores,
    page_folds,
    score_blocks,
)
from finreason.models.profiles import BoostingConfig
from finreason.models.retriever.features import PageIndex, Reading, fact_features
from finreason.models.retriever.labels import label
from finreason.models.retriever.words import Lexicon, Rarity

_LEXICON, _NUMBER_TREES, _FACT_TREES = "lexicon.json", "numbers.txt", "facts.txt"
_RULED_OUT = -20.0


@dataclass(frozen=True)
class Evidence:
    """What the retriever makes of one question. Scores are log odds."""

    reading: Reading
    number_scores: Floats
    fact_scores: Floats

    def ranked_facts(self) -> list[int]:
        """Positions of the page's facts, best first."""
        order: list[int] = np.argsort(-self.fact_scores[:-1], kind="stable").tolist()
        return order

    @property
    def fact_chances(self) -> Floats:
        chances: Floats = expit(self.fact_scores)
        return chances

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


Lessons = Sequence[tuple[Example, Evidence]]


@dataclass(frozen=True)
class Retriever:
    lexicon: Lexicon
    number_trees: Booster
    fact_trees: Booster

    def retrieve(self, questions: Sequence[Question]) -> list[Evidence]:
        readings = read_pages(questions, self.lexicon)
        numbers = score_blocks(self.number_trees, [r.number_features for r in readings])
        facts = score_blocks(self.fact_trees, list(map(fact_features, readings, numbers)))
        return list(map(Evidence, readings, numbers, facts))

    def save(self, folder: Path) -> None:
        (folder / _LEXICON).write_text(self.lexicon.model_dump_json(), encoding="utf-8")
        self.number_trees.save_model(folder / _NUMBER_TREES)
        self.fact_trees.save_model(folder / _FACT_TREES)

    @classmethod
    def load(cls, folder: Path) -> "Retriever":
        return cls(
            Lexicon.model_validate_json((folder / _LEXICON).read_bytes()),
            Booster(model_file=folder / _NUMBER_TREES),
            Booster(model_file=folder / _FACT_TREES),
        )


def train_retriever(
    examples: Sequence[Example], config: BoostingConfig, progress: Progress = no_progress
) -> tuple[Retriever, list[Evidence]]:
    """A retriever, and out-of-fold evidence for its own training examples."""
    activity = "Training the retriever"
    progress(activity, 0, 4)
    questions = [example.question for example in examples]
    pages = dict.fromkeys(question.page for question in questions)
    lexicon = Lexicon(
        in_facts=Rarity.of(fact.text for page in pages for fact in page.facts),
        in_questions=Rarity.of(question.text for question in questions),
    )
    readings = read_pages(questions, lexicon)
    if not any(reading.mentions for reading in readings):
        raise InputError("The training pages hold no numbers. Check how they were read.")
    labels = [label(r, example.gold) for r, example in zip(readings, examples, strict=True)]
    number_labels, fact_labels = zip(*labels, strict=True)
    folds = page_folds([example.page_id for example in examples])
    progress(activity, 1, 4)
    features = [reading.number_features for reading in readings]
    number_trees = fit_trees(features, number_labels, config)
    progress(activity, 2, 4)
    numbers = out_of_fold_scores(features, number_labels, folds, config)
    progress(activity, 3, 4)
    # People's labels also name captions and other facts that hold no operand. The trees are told
    # which labels are theirs, and are then always asked for that kind.
    by_people = [bool(example.gold.fact_keys) for example in examples]
    features = list(map(fact_features, readings, numbers, by_people))
    fact_trees = fit_trees(features, fact_labels, config)
    scored = list(map(fact_features, readings, numbers))
    facts = out_of_fold_scores(features, fact_labels, folds, config, scored)
    progress(activity, 4, 4)
    return Retriever(lexicon, number_trees, fact_trees), list(
        map(Evidence, readings, numbers, facts)
    )


def read_pages(questions: Sequence[Question], lexicon: Lexicon) -> list[Reading]:
    """Each page is indexed once, and its index dropped when its questions are done."""
    by_page: dict[Page, list[int]] = {}
    for position, question in enumerate(questions):
        by_page.setdefault(question.page, []).append(position)
    readings: dict[int, Reading] = {}
    for page, positions in by_page.items():
        index = PageIndex(page, lexicon)
        readings |= {position: index.read(questions[position]) for position in positions}
    return [readings[position] for position in range(len(questions))]
