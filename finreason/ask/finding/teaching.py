"""Turns corrections into glossary entries: the words asked, and the words printed."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from finreason.ask.finding.finder import FigureFinder
from finreason.ask.finding.lessons import is_same_figure
from finreason.core.report_facts import ReportFact
from finreason.models.finder.features import needed_terms
from finreason.models.finder.glossary import GlossaryEntry
from finreason.models.finder.lines import Field, texts_of
from finreason.models.finder.matching import ANYWHERE, SAME, Match
from finreason.models.finder.shortlist import name_terms
from finreason.models.finder.terms import Terms
from finreason.models.finder.wanted import Wanted

_KNOWN, _FOUND = 0.85, 0.6  # probabilities
_MOST_FACTS = 4
_LONGEST_PHRASE = 4
# The fewest words that find the figure again are the likeliest to find another company's.
_DESCRIPTIONS = (
    (Field.LABEL,),
    (Field.CLAUSE,),
    (Field.SEGMENT, Field.COLUMN, Field.LABEL),
    (Field.SECTION, Field.COLUMN, Field.LABEL),
    (Field.TITLE, Field.SECTION, Field.COLUMN, Field.LABEL),
)


def entries_for(
    wanted: Wanted, right: Sequence[ReportFact], finder: FigureFinder
) -> list[GlossaryEntry]:
    """Only what the finder does not know, and only entries that are seen to find the figure."""

    def probability(asked: Wanted | None) -> float:
        found = finder.find_as_worded(asked).figures if asked else ()
        return sum(f.probability for f in found if any(is_same_figure(r, f.fact) for r in right))

    needs, before = finder.model.needs, probability(wanted)
    terms = needed_terms(name_terms(wanted), needs)
    if not terms or before > _KNOWN:
        return []
    facts = sorted(right, key=lambda own: (bool(own.sentence), not own.statement))[:_MOST_FACTS]
    entries = []
    for proposals in (_phrases(terms, facts, finder), _whole_names(terms, facts)):
        tried = {own: probability(own.applied(wanted, needs)) for own in dict.fromkeys(proposals)}
        best = max(tried, key=lambda own: min(tried[own], _KNOWN), default=None)
        entries += [best] if best and tried[best] > max(before, _FOUND) else []
    return entries


def _printed(fact: ReportFact) -> Iterator[Terms]:
    texts = texts_of(fact)
    for fields in _DESCRIPTIONS:
        terms = (term for field in fields for term in texts[field] if not term[0].isdigit())
        if described := tuple(dict.fromkeys(terms)):
            yield described


def _whole_names(terms: Terms, facts: Sequence[ReportFact]) -> Iterator[GlossaryEntry]:
    return (GlossaryEntry(terms, own, True) for fact in facts for own in _printed(fact))


def _phrases(
    terms: Terms, facts: Sequence[ReportFact], finder: FigureFinder
) -> Iterator[GlossaryEntry]:
    """A run of words that the figure does not say may stand for its words that were not asked."""
    match = Match(terms, finder.vocabulary)
    for fact in facts:
        said, reworded = match.table([finder.vocabulary.lines.number_of(fact) or 0])
        is_said = (said[:, 0, ANYWHERE] >= SAME).tolist()
        runs = groupby(zip(terms, is_said, strict=True), key=lambda own: own[1])
        unsaid = [tuple(term for term, _ in run) for is_there, run in runs if not is_there]
        if len(unsaid) != 1 or len(unsaid[0]) > _LONGEST_PHRASE:
            continue
        asked = reworded[0] | {term for term, own in match.likeness.items() if own >= SAME}
        for printed in _printed(fact):
            if unasked := tuple(term for term in printed if term not in asked):
                yield GlossaryEntry(unsaid[0], unasked, False)
