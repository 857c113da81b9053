"""Proposes the queries that a question may mean, each with the words that it leaves unused."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from finreason.ask.reading.asides import RequestReader
from finreason.ask.reading.companies import names_of_company, own_names
from finreason.ask.reading.finishing import finished
from finreason.ask.reading.follow_ups import follow_up_parses
from finreason.ask.reading.layout import display_of
from finreason.ask.reading.own_formulas import with_definitions
from finreason.ask.reading.parsing import COMPOSED, GRAMMAR, Parse, QuestionParser, Unused
from finreason.ask.reading.terms import Labels, Terms, joined_spelling, names_of, spelling_of
from finreason.ask.reading.words import Word, plain_text, read_words, without_asides
from finreason.core.report_facts import Filing
from finreason.rules.queries.measures import Measure
from finreason.rules.queries.tree import Query, QueryError

MOST_READINGS = 9

_LONGEST_LABEL = 200
_FOR_EACH_VARIANT = -0.4
_LEAST_BESIDE_THE_FIRST = -4.0


class Setting(NamedTuple):
    """All that the reader knows of the filings that are asked about."""

    company: re.Pattern[str] | None = None
    labels: Labels = ()
    currency: str = ""
    parts: frozenset[str] = frozenset()  # the words in the names of the company's parts

    @classmethod
    def of(cls, filings: Sequence[tuple[str, Filing]]) -> "Setting":
        """Each filing comes with its file's name."""
        facts = [fact for _, own in filings for fact in own.facts if not fact.sentence]
        names = tuple(dict.fromkeys(name for own in filings for name in names_of_company(*own)))
        parts = {part for fact in facts if fact.segment for part in fact.segment.split(", ")}
        keys = {
            joined_spelling(own)
            for own in {fact.label for fact in facts}
            if len(own) < _LONGEST_LABEL
        }
        units = Counter(fact.unit for fact in facts if fact.unit.isupper())
        return cls(
            own_names(names, tuple(sorted(parts))),
            keys | {(word,) for own in (*keys, *map(spelling_of, parts)) for word in own},
            max(units, key=units.__getitem__, default=""),
            frozenset().union(*map(spelling_of, parts)),
        )


class Reading(NamedTuple):
    query: Query
    log_probability: float
    unused: tuple[Unused, ...]
    operations: tuple[str, ...]
    way: str
    is_follow_up: bool = False
    misfit: float = 0.0


class ReadQuestion(NamedTuple):
    text: str
    words: tuple[Word, ...]
    readings: tuple[Reading, ...]  # the likeliest first
    labels: Labels
    qualifiers: tuple[Word, ...] = ()  # from around the question, and no reading may lack them

    @property
    def is_long(self) -> bool:
        """Whether it has several sentences."""
        return bool(self.words[-1].sentence)


class Reader:
    def __init__(self, parser: QuestionParser) -> None:
        self.parser = parser

    @classmethod
    def load(cls, folder: Path, measures: Mapping[str, Measure]) -> "Reader":
        version = (folder / GRAMMAR).stat().st_mtime_ns
        return cls(_parser(folder, version, tuple(measures.values())))

    def read(self, question: str, setting: Setting, earlier: Sequence[Query] = ()) -> ReadQuestion:
        """`earlier` are the queries of the conversation so far, the last one last."""
        text, terms = plain_text(question), self.parser.terms
        words = read_words(text, setting.company)
        names_in = partial(self.parser.names, text, labels=setting.labels)
        qualifiers = RequestReader(text, words, terms, setting.parts, names_in).qualifiers()
        display, said = display_of(words), without_asides(text, words)
        found: dict[Query, Reading] = {}
        for parse in self.parses(text, words, setting, earlier):
            for place, variant in enumerate(terms.variants(parse.query)):
                with suppress(QueryError):
                    query, unused = finished(said, parse, variant, display, setting.currency, terms)
                    chance = parse.log_probability + place * _FOR_EACH_VARIANT
                    reading = Reading(
                        query,
                        chance,
                        unused,
                        parse.operations,
                        parse.way,
                        parse.is_follow_up,
                        parse.misfit,
                    )
                    if same := found.get(query):  # by another tagging
                        both = min(float(np.logaddexp(same.log_probability, chance)), 0)
                        is_pooled = same.way == parse.way == COMPOSED
                        reading = same._replace(log_probability=both) if is_pooled else same
                    found[query] = reading
        ranked = sorted(found.values(), key=lambda own: -own.log_probability)
        firsts = {own.way: own for own in reversed(ranked)}.values()
        kept = (
            own
            for place, own in enumerate(ranked)
            if own in firsts
            or (
                place < MOST_READINGS
                and own.log_probability - ranked[0].log_probability > _LEAST_BESIDE_THE_FIRST
            )
        )
        return ReadQuestion(text, tuple(words), tuple(kept), setting.labels, qualifiers)

    def parses(
        self, text: str, words: Sequence[Word], setting: Setting, earlier: Sequence[Query] = ()
    ) -> list[Parse]:
        parses = self.parser.parses(text, words, setting.labels, joins_names=True)
        parses = with_definitions(text, words, self.parser, setting.labels, parses)
        if earlier:
            parses = follow_up_parses(text, words, self.parser, setting.labels, parses, earlier)
        return sorted(parses, key=lambda own: -own.log_probability)

    def names(self, question: str, setting: Setting) -> list[str]:
        text = plain_text(question)
        parses = self.parses(text, read_words(text, setting.company), setting)
        composed = [own for own in parses if own.way == COMPOSED] or parses
        return names_of(composed[0].query) if composed else []


@lru_cache(maxsize=2)
def _parser(folder: Path, _version: int, measures: tuple[Measure, ...]) -> QuestionParser:
    return QuestionParser.load(folder, Terms({own.name: own for own in measures}))
