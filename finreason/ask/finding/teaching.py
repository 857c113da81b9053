"""Turns a correction into glossary entries: the words asked, and the words printed."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from finreason.ask.finding.finder import FigureFinder
from finreason.ask.finding.lessons import is_same_figure
from finreason.core.report_facts import ReportFact
from finreason.models.finder.features import needed_terms
from finreason.models.finder.glossary import GlossaryEntry
from finreason.models.finder.lines import Field, texts_of
from finreason.models.finder.matching import ANYWHERE, SAME, Match
from finreason.models.finder.shortlist import SAY_NOTHING, name_terms
from finreason.models.finder.terms import Terms
from finreason.models.finder.wanted import Wanted

_KNOWN, _FOUND = 0.85, 0.6  # probabilities
_MOST_FACTS, _MOST_ADDED, _LONGEST_PHRASE, _LONGEST_CONTEXT = 3, 2, 4, 14
_CONTEXT = (Field.SEGMENT, Field.COLUMN, Field.SECTION, Field.CLAUSE, Field.KIND, Field.TITLE)


def entries_for(
    wanted: Wanted, right: Sequence[ReportFact], finder: FigureFinder
) -> list[GlossaryEntry]:
    """Only what the finder does not know, and only entries that are seen to find the figure."""
    needs = finder.model.needs

    def chance(entry: GlossaryEntry | None) -> float:
        asked = entry.applied(wanted, needs) if entry else wanted
        found = finder.find_as_worded(asked).figures if asked else ()
        return sum(f.probability for f in found if any(is_same_figure(r, f.fact) for r in right))

    terms, before = needed_terms(name_terms(wanted), needs), chance(None)
    if not terms or before > _KNOWN:
        return []
    match, entries = Match(terms, finder.vocabulary), {}
    for fact in _likeliest(right, wanted, match)[:_MOST_FACTS]:
        texts = texts_of(fact)
        around = _words(sum((texts[field] for field in _CONTEXT), ()))
        context = [own for own in around if own in finder.model.vectors][:_LONGEST_CONTEXT]
        for entry in _by_label(fact, match):
            if entry.is_whole_name in entries:
                continue
            # The fewest words that find the figure again are the likeliest to find another's.
            best = chance(entry)
            for _ in range(_MOST_ADDED):
                more = [own for own in context if own not in entry.printed] * (best < _FOUND)
                longer = [entry._replace(printed=(own, *entry.printed)) for own in more]
                best, entry = max([(best, entry), *((chance(own), own) for own in longer)])
            if best > max(before, _FOUND):
                entries[entry.is_whole_name] = entry
    return list(entries.values())


def _words(terms: Terms) -> Terms:
    return tuple(own for own in dict.fromkeys(terms) if own.isalpha() and own not in SAY_NOTHING)


def _said_by(fact: ReportFact, match: Match) -> tuple[list[bool], set[str]]:
    """Which of the name's terms it says, and by which other words."""
    said, reworded = match.table([match.vocabulary.lines.number_of(fact) or 0])
    return (said[:, 0, ANYWHERE] >= SAME).tolist(), reworded[0]


def _likeliest(right: Sequence[ReportFact], wanted: Wanted, match: Match) -> list[ReportFact]:
    """Another figure may equal the answer by chance."""
    period = wanted.period
    dated = [own for own in right if period and period.holds(own)] or right
    said = {own: sum(_said_by(own, match)[0]) for own in dated}
    best = [own for own in dated if said[own] == max(said.values())]
    return sorted(best, key=lambda own: (bool(own.sentence), not own.statement))


def _by_label(fact: ReportFact, match: Match) -> Iterator[GlossaryEntry]:
    """Its label stands for the whole name; and what of it was not asked, for what it lacks."""
    is_said, reworded = _said_by(fact, match)
    runs = groupby(zip(match.terms, is_said, strict=True), key=lambda own: own[1])
    unsaid = [tuple(term for term, _ in run) for is_there, run in runs if not is_there]
    label = _words(texts_of(fact)[Field.LABEL])
    unasked = tuple(t for t in label if t not in reworded and match.likeness.get(t, 0) < SAME)
    kept = (term for term, is_there in zip(match.terms, is_said, strict=True) if is_there)
    yield GlossaryEntry(match.terms, (*kept, *unasked), True)
    if unasked and len(unsaid) == 1 and len(unsaid[0]) <= _LONGEST_PHRASE:
        yield GlossaryEntry(unsaid[0], unasked, False)
