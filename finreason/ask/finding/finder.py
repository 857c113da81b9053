"""Ranks the figures of some filings against a name, by BM25 over what is printed around each."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from finreason.core.report_facts import PERCENT, Filing, ReportFact
from finreason.models.finder.wanted import Finding, FoundFigure, Wanted
from finreason.rules.finance.concepts import concepts
from finreason.rules.finance.wording import Words, words_of


def _own(fact: ReportFact) -> Words:
    return words_of(fact.label) | words_of(fact.segment or "")


def _described(fact: ReportFact) -> Words:
    names = concepts()[fact.concept].names if fact.concept else ()
    around = (fact.section, fact.column, fact.title, fact.heading, fact.sentence, *names)
    return _own(fact).union(*map(words_of, around))


class FigureFinder:
    def __init__(self, filings: Sequence[tuple[str, Filing]], model: Path | None = None) -> None:
        """Each filing comes with its file's name. Where two have a figure, the earlier wins."""
        lines: dict[object, tuple[str, list[ReportFact]]] = {}
        for file, filing in filings:
            for fact in filing.facts:
                key = file, fact.passage, fact.row, fact.label, fact.segment, fact.unit
                lines.setdefault(key, (file, []))[1].append(fact)
        self._lines = list(lines.values())
        self._with_word: dict[str, list[int]] = defaultdict(list)
        for index, (_, facts) in enumerate(self._lines):
            for word in _described(facts[0]):
                self._with_word[word].append(index)

    def find(self, wanted: Wanted, count: int = 5) -> Finding:
        text = f"{wanted.name} {wanted.segment}"
        best: dict[float, tuple[float, FoundFigure]] = {}
        for index, score in self._scores(text).most_common(200):
            file, facts = self._lines[index]
            fitting = [fact for fact in facts if _fits(fact, wanted)]
            if not fitting:
                continue
            fact = max(fitting, key=lambda own: own.fiscal_year or 0)
            missing = tuple(w for w in text.split() if not words_of(w) <= _described(fact))
            unasked = tuple(sorted(_own(fact) - words_of(text)))
            score += bool(fact.statement) - 2 * len(missing) - (not fact.is_default_basis)
            if score > best.get(fact.value, (-math.inf,))[0]:
                best[fact.value] = score, FoundFigure(fact, file, 0, missing, unasked, tuple(facts))
        ranked = sorted(best.values(), key=lambda own: -own[0])[:count]
        total = 1 + sum(math.exp(score) for score, _ in ranked)
        found = (own._replace(probability=math.exp(score) / total) for score, own in ranked)
        return Finding(tuple(found), 1 / total)

    def tables(self, name: str, count: int = 3) -> list[tuple[str, int]]:
        """The file and the index in `Report.passages` of the tables that fit best."""
        lines = (self._lines[index] for index, _ in self._scores(name).most_common(200))
        tables = ((file, own[0].passage) for file, own in lines if own[0].title or own[0].column)
        return list(dict.fromkeys(tables))[:count]

    def coverage(self, words: Sequence[str], fact: ReportFact) -> list[float]:
        """From 0 to 1 for each word: how nearly what is printed around the fact says it."""
        return [float(words_of(word) <= _described(fact)) for word in words]

    def _scores(self, text: str) -> "Counter[int]":
        scores: dict[int, float] = defaultdict(float)
        words = words_of(text)
        for word in sorted(words):
            rarity = math.log(1 + len(self._lines) / (1 + len(self._with_word.get(word, ()))))
            for index in self._with_word.get(word, ()):
                own = _own(self._lines[index][1][0])
                scores[index] += rarity * (2 / (1 + len(own - words)) if word in own else 0.4)
        return Counter(scores)  # type: ignore[arg-type]


def _fits(fact: ReportFact, wanted: Wanted) -> bool:
    period = wanted.period
    return (
        (period is None or period.holds(fact) or fact.due_year == period.year)
        and (not wanted.type or (wanted.type == PERCENT) == (fact.unit == PERCENT))
        and all(getattr(fact, name) == value for name, value in wanted.basis.items())
    )
