"""Trains the retriever's stages, each on the out-of-fold scores of the one before."""

from collections.abc import Sequence

from finreason.core.context import report_progress
from finreason.core.errors import InputError
from finreason.core.example import Example
from finreason.models.boosting import fit_trees, out_of_fold_scores, page_folds
from finreason.models.profiles import BoostingConfig
from finreason.models.retriever.evidence import Evidence
from finreason.models.retriever.features import fact_features
from finreason.models.retriever.labels import label
from finreason.models.retriever.model import Retriever, read_pages
from finreason.models.retriever.words import Lexicon, Rarity


def train_retriever(
    examples: Sequence[Example], config: BoostingConfig
) -> tuple[Retriever, list[Evidence]]:
    """A retriever, and out-of-fold evidence for its own training examples."""
    activity = "Training the retriever"
    report_progress(activity, 0, 4)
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
    report_progress(activity, 1, 4)
    features = [reading.number_features for reading in readings]
    number_trees = fit_trees(features, number_labels, config)
    report_progress(activity, 2, 4)
    numbers = out_of_fold_scores(features, number_labels, folds, config)
    report_progress(activity, 3, 4)
    # People's labels also name captions and other facts that hold no operand. The trees are told
    # which labels are theirs, and are then always asked for that kind.
    by_people = [bool(example.gold.fact_keys) for example in examples]
    features = list(map(fact_features, readings, numbers, by_people))
    fact_trees = fit_trees(features, fact_labels, config)
    scored = list(map(fact_features, readings, numbers))
    facts = out_of_fold_scores(features, fact_labels, folds, config, scored)
    report_progress(activity, 4, 4)
    evidence = list(map(Evidence, readings, numbers, facts))
    return Retriever(lexicon, number_trees, fact_trees), evidence
