"""Ranks the figures of some filings against a name, with a trained model."""

from collections.abc import Sequence
from copy import copy
from itertools import compress
from pathlib import Path

import numpy as np

from finreason.ask.executing.concept_facts import rounding_of
from finreason.core.report_facts import Filing, ReportFact
from finreason.models.families import SHIPPED
from finreason.models.finder.features import needed_terms
from finreason.models.finder.glossary import GlossaryEntry, glossed
from finreason.models.finder.lines import Lines
from finreason.models.finder.matching import ANYWHERE, SAME, Match, Vocabulary
from finreason.models.finder.model import FinderModel
from finreason.models.finder.shortlist import Shortlist, shortlist_for
from finreason.models.finder.terms import Terms, terms_of
from finreason.models.finder.wanted import Finding, FoundFigure, Wanted

_ACCOUNTED = 0.55  # the likeness from which a word counts as said
_MOST_ROUNDED = 0.03  # of the figure
_LEAST_FOR_EXACT = 0.03  # of a rounded figure's probability; with less, the likeness is chance
_SURE = 0.5


class FigureFinder:
    def __init__(
        self, filings: Sequence[tuple[str, Filing]], model: Path | FinderModel | None = None
    ) -> None:
        """Each filing comes with its file's name. Where two have a figure, the earlier wins."""
        model = model or SHIPPED["filings"]
        self.model = FinderModel.load(model) if isinstance(model, Path) else model
        self.vocabulary = Vocabulary(Lines(filings), self.model.vectors)

    def find(self, wanted: Wanted, count: int = 5) -> Finding:
        """The name as it stands, or as the glossary words it if that finds a likelier figure."""
        best = plain = self.find_as_worded(wanted)
        told = []
        for entry, reworded in glossed(wanted, self.model.glossary, self.model.needs):
            if entry.is_whole_name or not _is_explained(entry.said, plain):
                other = _in_own_words(self.find_as_worded(reworded), entry)
                told += [other] * (entry.is_whole_name and _certainty(other) > _SURE)
                best = max(best, other, key=_certainty)
        best = max(told, key=_certainty, default=best)  # someone has said so, of this very name
        figures = best.figures[:count]
        return Finding(figures, max(1 - sum(own.probability for own in figures), 0))

    def find_as_worded(self, wanted: Wanted) -> Finding:
        if not (shortlist := shortlist_for(wanted, self.vocabulary)):
            return Finding((), 1)
        each = self.model.probabilities(shortlist)
        groups: list[list[int]] = []
        facts = [own.fact for own in shortlist.candidates]
        for place in np.argsort(-each, kind="stable").tolist():
            group = next((own for own in groups if is_one_figure(facts[own[0]], facts[place])), [])
            groups += [] if group else [group]
            group.append(place)
        figures = []
        for group in groups:
            likely = (own for own in group if each[own] >= _LEAST_FOR_EXACT * each[group[0]])
            exact = min(likely, key=lambda own: rounding_of(facts[own]))
            is_rounded = abs(facts[exact].value) != abs(facts[group[0]].value)
            shown = exact if is_rounded else group[0]
            figures.append(self._found(shortlist, shown, group[0], float(each[group].sum())))
        figures.sort(key=lambda own: -own.probability)
        return Finding(tuple(figures), 1 - float(each.sum()))

    def _found(
        self, shortlist: Shortlist, shown: int, best: int, probability: float
    ) -> FoundFigure:
        """One figure may be best described in a sentence, and most exactly printed in a table."""
        line, fact, unasked = shortlist.candidates[shown]
        said = shortlist.said[:, [shown, best], ANYWHERE].max(1)
        lacks = said < np.where(shortlist.is_proper, SAME, _ACCOUNTED)
        unsaid = set(compress(shortlist.terms, lacks))
        words = f"{shortlist.wanted.segment} {shortlist.wanted.name}".split()
        lacking = (
            own for own in words if unsaid & {*needed_terms(terms_of(own), self.model.needs)}
        )
        return FoundFigure(fact, line.file, probability, tuple(lacking), unasked, tuple(line.facts))

    def tables(self, name: str, count: int = 3) -> list[tuple[str, int]]:
        """The file and the index in `Report.passages` of the tables that fit best."""
        if not (shortlist := shortlist_for(Wanted(name), self.vocabulary)):
            return []
        order = np.argsort(-self.model.probabilities(shortlist), kind="stable")
        ranked = (shortlist.candidates[place] for place in order)
        tables = ((own.line.file, own.fact.passage) for own in ranked if not own.fact.sentence)
        return [table for table in dict.fromkeys(tables) if table[1] >= 0][:count]

    def coverage(self, words: Sequence[str], fact: ReportFact) -> list[float]:
        """From 0 to 1 for each word: how nearly what is printed around the fact says it."""
        each = [terms_of(word) for word in words]
        terms = tuple(term for own in each for term in own)
        number = self.vocabulary.lines.number_of(fact)
        if not terms or number is None:
            return [float(not own) for own in each]
        said = Match(terms, self.vocabulary).table([number])[0][:, 0, ANYWHERE]
        likeness = dict(zip(terms, said.tolist(), strict=True))
        return [min((likeness[term] for term in own), default=1.0) for own in each]

    def using(self, model: FinderModel) -> "FigureFinder":
        """On the same lines, which take a while to index."""
        other = copy(self)
        other.model = model
        return other


def _certainty(finding: Finding) -> float:
    return finding.figures[0].probability if finding.figures else 0


def _is_explained(phrase: Terms, finding: Finding) -> bool:
    """Whether this filing prints it, so that the glossary has nothing to add."""
    if _certainty(finding) < _SURE:
        return False
    return set(phrase).isdisjoint(terms_of(" ".join(finding.figures[0].unaccounted)))


def _in_own_words(finding: Finding, entry: GlossaryEntry) -> Finding:
    """The words that were asked are accounted for where most of those that replaced them are."""

    def restored(words: tuple[str, ...]) -> tuple[str, ...]:
        others = tuple(own for own in words if own not in entry.printed)
        return others + entry.said * (3 * (len(words) - len(others)) >= len(entry.printed))

    figures = (own._replace(unaccounted=restored(own.unaccounted)) for own in finding.figures)
    return finding._replace(figures=tuple(figures))


def is_one_figure(one: ReportFact, other: ReportFact) -> bool:
    """But for its sign, or for rounding, as in `$45.6 million` and `45,579`."""
    gap = abs(abs(one.value) - abs(other.value))
    if not gap or one.unit != other.unit or gap > _MOST_ROUNDED * abs(one.value):
        return not gap
    finer, coarser = sorted((rounding_of(one), rounding_of(other)))
    return finer < coarser and gap <= coarser / 2
