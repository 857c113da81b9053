"""Trains the retriever's stages, each on the out-of-fold scores of the one before."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from finreason.core.context import show_progress
from finreason.core.errors import InputError
from finreason.core.example import Example
from finreason.core.files import write_text
from finreason.models.boosting import (
    FOLDS,
    Booster,
    Floats,
    fit_trees,
    out_of_fold_scores,
    page_folds,
)
from finreason.models.retriever.config import BoostingConfig
from finreason.models.retriever.evidence import Evidence
from finreason.models.retriever.features import fact_features
from finreason.models.retriever.labels import label
from finreason.models.retriever.model import Retriever, read_pages
from finreason.models.retriever.words import Lexicon, Rarity


def train_retriever(
    examples: Sequence[Example], config: BoostingConfig, kept_in: Path | None = None
) -> tuple[Retriever, list[Evidence]]:
    """A retriever, and out-of-fold evidence for its own training examples.

    Each finished set of trees is kept in `kept_in`, where a later attempt finds it.
    """
    fit = _ResumingFit(config, kept_in)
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
    features = [reading.number_features for reading in readings]
    number_trees = fit(features, number_labels)
    numbers = out_of_fold_scores(features, number_labels, folds, fit)
    # People's labels also name captions and other facts that hold no operand. The trees are told
    # which labels are theirs, and are then always asked for that kind.
    by_people = [bool(example.gold.fact_keys) for example in examples]
    features = list(map(fact_features, readings, numbers, by_people))
    fact_trees = fit(features, fact_labels)
    scored = list(map(fact_features, readings, numbers))
    facts = out_of_fold_scores(features, fact_labels, folds, fit, scored)
    evidence = list(map(Evidence, readings, numbers, facts))
    return Retriever(lexicon, number_trees, fact_trees), evidence


class _ResumingFit:
    _ALL = 2 * (FOLDS + 1)  # for numbers and for facts: each fold, and the whole

    def __init__(self, config: BoostingConfig, folder: Path | None) -> None:
        self._config, self._folder, self._done = config, folder, 0
        show_progress("Training the retriever", 0, self._ALL)

    def __call__(self, features: Sequence[Floats], labels: Sequence[NDArray[Any]]) -> Booster:
        path = self._folder and self._folder / f"trees-{self._done}.txt"
        if path and path.exists():
            trees = Booster(model_str=path.read_text("utf-8"))
        else:
            trees = fit_trees(features, labels, self._config)
            if path:
                write_text(path, trees.model_to_string())
        self._done += 1
        show_progress("Training the retriever", self._done, self._ALL)
        return trees
