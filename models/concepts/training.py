"""Learns the concept model from the rows of tagged statements, lists of labels, and labels.toml."""

import math
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from finreason.core.report_facts import Mapper, RowText, Statement
from finreason.models.concepts.model import (
    BARE,
    ConceptLexicon,
    ConceptModel,
    Features,
    Stored,
    full_label,
)
from finreason.rules.finance.concepts import concepts, concepts_by_name
from finreason.rules.finance.wording import Words, words_of

WRITTEN = Path(__file__).with_name("labels.toml")

_FOLDS = 4
_REGULARISATION = 2.0
_FEWEST_FILINGS = 4  # for a listed label to be kept; the rarer ones teach what to do with new ones
_OWN_WEIGHT = 4.0  # of a filing's row, a name or a written label, against a label listed once
_LEAST_WEIGHT = 0.1


class TaggedRow(NamedTuple):
    company: str  # empty for a row of a list
    row: RowText
    concept: str | None
    filings: int = 1  # that print it, in a list


_Usual = dict[tuple[Words, Statement | None], str | None]
_Pair = tuple[Features, bool, float]


def fit(rows: Sequence[TaggedRow]) -> tuple[Stored, float]:
    """The model, and its accuracy on companies that it has not seen."""
    trainer, right = ConceptTrainer(rows), 0.0
    own = [row for row in rows if row.company]
    companies = sorted({row.company for row in own})
    for start in range(min(_FOLDS, len(companies))):
        fold = set(companies[start::_FOLDS])
        unseen = [row for row in own if row.company in fold]
        right += accuracy(ConceptModel(trainer.fit(fold)).concept_of, unseen) * len(unseen)
    return trainer.fit(set()), right / len(own)


def accuracy(mapper: Mapper, rows: Sequence[TaggedRow]) -> float:
    """On the rows of filings."""
    return fmean(mapper(own.row)[0] == own.concept for own in rows if own.company)


class ConceptTrainer:
    """Describes the lists' rows once, as they are most of the work and no fold changes them."""

    def __init__(self, rows: Sequence[TaggedRow]) -> None:
        self._filed = [own for own in rows if own.company]
        self._written = list(_written_rows())
        listed = distinct_wordings(own for own in rows if not own.company)
        self._listed = _usual(own for own in listed if own.filings >= _FEWEST_FILINGS)
        lexicon = self._lexicon(self._written)
        self._pairs = [
            pair for own in listed for pair in _pairs(lexicon, own, 1 + math.log(own.filings))
        ]
        self._pairs += [
            pair
            for own in (*_names(), *self._written)
            for pair in _pairs(lexicon, own, _OWN_WEIGHT)
        ]

    def fit(self, left_out: set[str]) -> Stored:
        """A company's rows are described with the others' labels, as a new company's will be."""
        rows = [own for own in self._filed if own.company not in left_out] + self._written
        pairs = list(self._pairs)
        for company in sorted({own.company for own in rows}):
            lexicon = self._lexicon([own for own in rows if own.company != company])
            unseen = (own for own in rows if own.company == company)
            pairs += [pair for own in unseen for pair in _pairs(lexicon, own, _OWN_WEIGHT)]
        features, is_right, weights = zip(*pairs, strict=True)
        vectorizer = DictVectorizer()
        regression = LogisticRegression(C=_REGULARISATION, fit_intercept=False, max_iter=500)
        regression.fit(vectorizer.fit_transform(features), is_right, weights)
        learned = zip(vectorizer.feature_names_, regression.coef_[0].round(2).tolist(), strict=True)
        labels, lookalikes = self._labels(rows)
        known = ConceptLexicon(labels, {})
        return Stored(
            labels=labels,
            weights={key: value for key, value in learned if abs(value) >= _LEAST_WEIGHT},
            lookalikes={
                kind: [text for text in texts if any(known.candidates(RowText(text)))]
                for kind, texts in lookalikes.items()
            },
        )

    def _lexicon(self, rows: Sequence[TaggedRow]) -> ConceptLexicon:
        return ConceptLexicon(*self._labels(rows))

    def _labels(self, rows: Sequence[TaggedRow]) -> tuple[dict[str, list[str]], ...]:
        """The concepts' and the lookalikes. No concept's is one word, or another's own name."""
        labels: dict[str, set[str]] = defaultdict(set)
        lookalikes: dict[str, set[str]] = defaultdict(set)
        for (words, statement), name in (self._listed | _usual(rows)).items():
            named, text = concepts_by_name().get(words), " ".join(sorted(words))
            if name is None and statement and not (named and named.statement in (statement, None)):
                lookalikes[statement].add(text)
            elif name and len(words) > 1 and not named:
                is_at_home = concepts()[name].statement in (statement, None)
                labels[name] |= {text} if is_at_home or statement == "income" else set()
        return tuple({key: sorted(own[key]) for key in sorted(own)} for own in (labels, lookalikes))


def _pairs(lexicon: ConceptLexicon, own: TaggedRow, weight: float) -> Iterator[_Pair]:
    for candidate, features in lexicon.candidates(own.row):
        yield features, candidate == own.concept, weight


def distinct_wordings(listed: Iterable[TaggedRow]) -> list[TaggedRow]:
    """One row for each wording, with its commonest concept. A list gives no sections, so it has
    nothing to teach of `Basic`, or of a concept's own name."""
    uses: dict[tuple[Words, Statement | None], list[TaggedRow]] = defaultdict(list)
    for own in listed:
        words = words_of(own.row.label)
        named = concepts_by_name().get(words)
        is_bare = words <= BARE and own.row.statement == "income"
        if not (is_bare or (named and named.statement in (own.row.statement, None))):
            uses[words, own.row.statement].append(own)
    return [
        same[0]._replace(concept=_commonest(same), filings=sum(own.filings for own in same))
        for same in uses.values()
    ]


def _usual(rows: Iterable[TaggedRow]) -> _Usual:
    """A row that needs its section, as `Borrowings` does, is no label by itself."""
    uses = defaultdict(list)
    for own in rows:
        if not (own.row.section and own.company.startswith(WRITTEN.name)):
            uses[words_of(full_label(own.row)), own.row.statement].append(own)
    return {key: _commonest(same) for key, same in uses.items()}


def _commonest(same: Sequence[TaggedRow]) -> str | None:
    counts: Counter[str | None] = Counter()
    for own in same:
        counts[own.concept] += own.filings
    return counts.most_common(1)[0][0]


def _names() -> Iterator[TaggedRow]:
    for own in concepts().values():
        for name in own.names:
            for label in (name, f"{name} net"):
                if label == name or words_of(label) not in concepts_by_name():
                    yield TaggedRow("", RowText(label, "", own.statement), own.name)


def _written_rows() -> Iterator[TaggedRow]:
    """Dealt out as if to several companies, so that each is also met as a new label."""
    table: dict[Statement, dict[str, list[str]]]
    table = tomllib.loads(WRITTEN.read_text(encoding="utf-8"))  # type: ignore[assignment]
    for statement, labelled in table.items():
        for name, labels in labelled.items():
            for number, text in enumerate(labels):
                section, _, label = text.rpartition(" > ")
                row, company = RowText(label, section, statement), f"{WRITTEN.name} {number % 3}"
                yield TaggedRow(company, row, None if name == "none" else name)
