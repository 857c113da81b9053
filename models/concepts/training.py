"""Learns the concept model from the rows of tagged statements, whose tags are the labels."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from finreason.core.report_facts import Mapper, RowText
from finreason.models.concepts.model import ConceptModel, Lexicon, Stored, full_label
from finreason.rules.finance.concepts import concepts, concepts_by_name
from finreason.rules.finance.wording import words_of

_FOLDS = 4
_REGULARISATION = 3.0


class TaggedRow(NamedTuple):
    company: str
    row: RowText
    concept: str | None


def fit(rows: Sequence[TaggedRow]) -> Stored:
    """A company's rows are described with the others' labels, as a new company's will be."""
    examples = []
    for company in sorted({own.company for own in rows}):
        lexicon = Lexicon(_labels([own for own in rows if own.company != company]))
        examples += [(lexicon, own.row, own.concept) for own in rows if own.company == company]
    named = Lexicon({})
    examples += [
        (named, RowText(label, "", own.statement), own.name)
        for own in concepts().values()
        for name in own.names
        for label in (name, f"{name} net")
        if label == name or words_of(label) not in concepts_by_name()
    ]
    pairs = [
        (features, candidate == concept)
        for lexicon, row, concept in examples
        for candidate, features in lexicon.candidates(row)
    ]
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(features for features, _ in pairs)
    regression = LogisticRegression(C=_REGULARISATION, fit_intercept=False, max_iter=1000)
    regression.fit(matrix, [is_right for _, is_right in pairs])
    weights = zip(vectorizer.feature_names_, regression.coef_[0].round(2).tolist(), strict=True)
    return Stored(labels=_labels(rows), weights={key: value for key, value in weights if value})


def _labels(rows: Sequence[TaggedRow]) -> dict[str, list[str]]:
    """Not one word such as `Other`, nor a concept's own name, nor what is mostly not meant."""
    uses = defaultdict(list)
    for own in rows:
        uses[words_of(full_label(own.row)), own.row.statement].append(own)
    labels = defaultdict(list)
    for (words, statement), same in uses.items():
        for name in {own.concept for own in same if own.concept}:
            is_usual = 2 * sum(own.concept == name for own in same) >= len(same)
            is_free = len(words) > 1 and words not in concepts_by_name()
            if is_free and is_usual and concepts()[name].statement == statement:
                labels[name].append(" ".join(sorted(words)))
    return {name: sorted(labels[name]) for name in sorted(labels)}


def accuracy(mapper: Mapper, rows: Sequence[TaggedRow]) -> float:
    return fmean(mapper(own.row)[0] == own.concept for own in rows)


def folds(rows: Sequence[TaggedRow]) -> list[set[str]]:
    companies = sorted({own.company for own in rows})
    return [set(companies[start::_FOLDS]) for start in range(min(_FOLDS, len(companies)))]


def held_out_accuracy(rows: Sequence[TaggedRow]) -> float:
    """On companies that the model has not seen."""
    right = 0.0
    for fold in folds(rows):
        model = ConceptModel(fit([own for own in rows if own.company not in fold]))
        unseen = [own for own in rows if own.company in fold]
        right += accuracy(model.concept_of, unseen) * len(unseen)
    return right / len(rows)
