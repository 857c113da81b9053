"""Other ways to say a run of a name's terms: equivalents.txt, and the concepts' names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

from finreason.models.finder.terms import Terms, terms_of
from finreason.rules.finance.concepts import concepts

TABLE = Path(__file__).with_suffix(".txt")

_LONGEST_PHRASE = 8

Wordings = Mapping[Terms, Sequence[Terms]]


class Rewording(NamedTuple):
    """The name's terms from `start` to `end` are accounted for where all of these are printed."""

    start: int
    end: int
    terms: Terms


def concept_term(concept: str) -> str:
    """A term that no text has, and that each line with this concept is given."""
    return f"#{concept}"


def _rows() -> list[str]:
    lines = TABLE.read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _phrases(text: str) -> list[Terms]:
    return [terms for phrase in text.split(" = ") if (terms := terms_of(phrase))]


@cache
def standard_wordings() -> Wordings:
    others: dict[Terms, list[Terms]] = defaultdict(list)
    for row in (row for row in _rows() if " ! " not in row):
        said, _, printed = row.partition(" > ")
        for phrase in _phrases(said):
            others[phrase] += [own for own in _phrases(said) + _phrases(printed) if own != phrase]
    for concept in concepts().values():
        for name in dict.fromkeys(map(terms_of, concept.names)):
            others[name].append((concept_term(concept.name),))
    return dict(others)


@cache
def opposites() -> Mapping[str, frozenset[str]]:
    pairs = [pair for row in _rows() if " ! " in row for pair in permutations(terms_of(row), 2)]
    return {term: frozenset(b for a, b in pairs if a == term) for term, _ in pairs}


def defined_wordings(abbreviations: Mapping[str, str]) -> Wordings:
    pairs = [(terms_of(short), terms_of(words)) for short, words in abbreviations.items()]
    return {said: [other] for pair in pairs if all(pair) for said, other in (pair, pair[::-1])}


def rewordings(terms: Terms, *tables: Wordings) -> Iterator[Rewording]:
    for start in range(len(terms)):
        for end in range(start + 1, min(start + _LONGEST_PHRASE, len(terms)) + 1):
            for table in tables:
                yield from (Rewording(start, end, own) for own in table.get(terms[start:end], ()))
