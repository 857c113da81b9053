"""The trained tagger and grammar together: some words of a question, to queries over its names."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from finreason.ask.reading.asides import idle_places
from finreason.ask.reading.composing import drafts_of
from finreason.ask.reading.drafts import Weights
from finreason.ask.reading.intent import Intent
from finreason.ask.reading.layout import NAME, SKIPPED, STRANGER, Layout
from finreason.ask.reading.tagging import IN_A_NAME, TextSpan, tagger_input, taggings
from finreason.ask.reading.terms import Labels, Terms
from finreason.ask.reading.words import NUMBER, PLAIN, TIME, Word
from finreason.models.tagger.tagger import (
    ANOTHER_COMPANY,
    BEGINS,
    INSIDE,
    OTHER,
    TAGS,
    TaggerScores,
    WordTagger,
)
from finreason.rules.queries.tree import Query

GRAMMAR = "grammar.json"
COMPOSED, ONE_NAME, WHOLE_QUESTION = "grammar", "one name", "whole question"
ALWAYS_BACKGROUND, NAMED = 0.75, 0.5
CHANGE_ANY_FIGURE = frozenset(
    """without daily weekly monthly growth compound median annualized words
    negation width speeds slows""".split()  # noqa: SIM905
)
COMMANDS = frozenset({"Add", "Subtract", "Deduct", "Divide", "Multiply"})

_DRAFTS = 4
_PADDING = 0.03  # the tagger's chance for a word of a long request, under which it is background
_INTENT = 0.6  # the weight of a misfit, beside the grammar's own score
_LEAST_LIKELY = -7.0
# The logarithm of the chance that is given to joining names which the tagger kept apart.
_JOINED, _FOR_EACH_WORD, _LONGEST_JOINED = -1.5, -0.15, 16
_LINKS = frozenset({"against", "and", "or", "defined", "by"})  # the words that they link must count
_LEAD_TO_A_PART = frozenset(
    {"(", "in", "for", "from", "of", "at", "on", "to", "under", "the", ",", "-"}
)


class Unused(NamedTuple):
    """A word of the question that nothing in a query stands for."""

    word: Word
    background: float  # how often a right reading leaves such a word out
    is_near: bool  # in a sentence that asks
    is_beside: bool  # it may qualify a name
    naming: float = NAMED  # the tagger's chance that it is part of one, or of the query


class Parse(NamedTuple):
    query: Query  # its figures are still the question's own words
    log_probability: float
    unused: tuple[Unused, ...] = ()
    operations: tuple[str, ...] = ()
    way: str = COMPOSED
    is_follow_up: bool = False
    misfit: float = 0.0  # of its operations, to those that the tagger hears


@dataclass(frozen=True)
class QuestionParser:
    tagger: WordTagger
    weights: Weights
    background: Mapping[str, float]  # by word, and by `<kind>` of cue
    terms: Terms

    @classmethod
    def load(cls, folder: Path, terms: Terms) -> "QuestionParser":
        stored = json.loads((folder / GRAMMAR).read_bytes())
        return cls(WordTagger(folder), stored["weights"], stored["background"], terms)

    def background_of(self, text: str, cues: frozenset[str] = frozenset()) -> float:
        """0 for a word that no marked question has."""
        if cues & CHANGE_ANY_FIGURE:
            return 0
        if (known := self.background.get(text.lower())) is not None:
            return known
        return min((self.background.get(f"<{kind}>", 0) for kind in cues), default=0)

    def parses(
        self,
        text: str,
        words: Sequence[Word],
        labels: Labels,
        names: Sequence[TextSpan] = (),
        joins_names: bool = False,
    ) -> list[Parse]:
        """The likeliest first. `names` must be names. `joins_names` adds parses with just one."""
        if not words:
            return []
        scores, asked = self._scores(text, words)
        intent = Intent.of(asked)
        found = taggings(text, words, self.terms, scores, labels, names)
        likeliest = found[0].tags
        in_names = (1 - np.exp(scores[:, TAGS.index(OTHER)])).tolist()
        naming = {
            word.start: max(chance, NAMED * (tag in IN_A_NAME))
            for word, tag, chance in zip(words, likeliest, in_names, strict=True)
        }
        layouts = [
            (Layout(text, words, tags, implied=intent.cues), chance, COMPOSED)
            for tags, chance in found
        ]
        asking = layouts[0][0].asking
        for way in (ONE_NAME, WHOLE_QUESTION) if joins_names else ():
            tags = self._widened(text, words, likeliest, asking, way == WHOLE_QUESTION)
            layout = Layout(text, words, tags, is_one_name=True)
            size = sum(tag in IN_A_NAME for tag in tags)
            if size <= _LONGEST_JOINED and all(layout.words != own.words for own, *_ in layouts):
                layouts.append((layout, _JOINED + size * _FOR_EACH_WORD, way))
        parses = [own for each in layouts for own in self._of_layout(*each, naming, intent)]
        return sorted(parses, key=lambda own: -own.log_probability)

    def names(self, text: str, words: Sequence[Word], labels: Labels) -> list[str]:
        """By the likeliest tagging."""
        [(tags, _), *_] = taggings(text, words, self.terms, self._scores(text, words).tags, labels)
        return [own.text for own in Layout(text, words, tags).words if own.kind == NAME]

    def _scores(self, text: str, words: Sequence[Word]) -> TaggerScores:
        return self.tagger.scores(tagger_input(text, words, self.terms))

    def _of_layout(
        self, layout: Layout, chance: float, way: str, naming: Mapping[int, float], intent: Intent
    ) -> list[Parse]:
        every = drafts_of(layout, self.terms, self.weights)
        heard = (
            own._replace(score=own.score - _INTENT * intent.misfit(own.query)) for own in every
        )
        drafts = sorted(heard, key=lambda own: -own.score)
        total = float(np.logaddexp.reduce([0, *(own.score for own in drafts)]))
        drafts = [own for own in drafts if way != WHOLE_QUESTION or not own.operations]
        return [
            Parse(
                own.query,
                chance + own.score - total,
                self.unused(layout, own.explained, naming),
                own.operations,
                way,
                misfit=intent.misfit(own.query),
            )
            for place, own in enumerate(drafts[: _DRAFTS if way == COMPOSED else 2])
            if not place or chance + own.score - total > _LEAST_LIKELY
        ]

    def _widened(
        self, text: str, words: Sequence[Word], tags: str, asking: set[int], takes_cues: bool
    ) -> str:
        """With every word that may mean something put into a name."""
        widened, idle = "", idle_places(text)
        for word, tag in zip(words, tags, strict=True):
            is_free = word.kind == PLAIN and (word.text[0].isalnum() or word.text == "%")
            background = 1 if word.start in idle else self.background_of(word.text, word.cues)
            if takes_cues:
                is_taken = word.kind == NUMBER or (
                    is_free
                    and background < ALWAYS_BACKGROUND
                    and not word.cues & {"against", "count", "and"}
                )
            else:
                is_taken = is_free and not word.cues and background < 0.5
            is_taken = is_taken or tag == ANOTHER_COMPANY
            if is_taken and tag not in IN_A_NAME and word.sentence in asking:
                tag = INSIDE if widened[-1:] in (BEGINS, INSIDE) else BEGINS
            widened += tag
        is_dated = any(
            own.kind == TIME and tag not in OTHER + IN_A_NAME
            for own, tag in zip(words, tags, strict=True)
        )
        return (
            widened if is_dated or not takes_cues else _with_times_in_names(words, widened, asking)
        )

    def unused(
        self, layout: Layout, explained: frozenset[str], naming: Mapping[int, float]
    ) -> tuple[Unused, ...]:
        """`naming` has the chance that each word is in a name, by where it starts."""
        named = {start for start, chance in naming.items() if chance >= NAMED}
        named -= {own.start for own in layout.words if own.kind != PLAIN}
        found, idle = [], idle_places(layout.text)
        opening = {own.sentence: own for own in reversed(layout.words)}.values()
        asking = layout.asking | {own.sentence for own in opening if "without" in own.cues}
        asking |= {own.sentence for own in layout.words if own.start in named}
        for place, word in enumerate(layout.words):
            is_word = word.kind == PLAIN and (word.cues or word.text[0].isalnum())
            is_link = not word.cues.isdisjoint(_LINKS)
            if word.kind in (SKIPPED, STRANGER) or (
                is_word and not is_link and word.cues.isdisjoint(explained)
            ):
                background = self.background_of(word.text, word.cues) if is_word else 0
                if word.text[0].isupper() and word not in opening and background < 0.9:
                    background = 0  # `US` is not `us`
                background = 1 if is_word and word.start in idle else background
                background = 0 if word.text in COMMANDS else background
                is_beside = word.start in named or _qualifies(layout.words, place)
                is_near, chance = word.sentence in asking, naming.get(word.start, NAMED)
                is_padding = is_word and chance < _PADDING and layout.words[-1].sentence
                background = 1 if is_padding and not word.cues else background
                found.append(Unused(word, background, is_near, is_beside, chance))
        return tuple(found)


def _with_times_in_names(words: Sequence[Word], tags: str, asking: set[int]) -> str:
    return "".join(
        BEGINS if word.kind == TIME and word.sentence in asking and tag == OTHER else tag
        for word, tag in zip(words, tags, strict=True)
    )


def _qualifies(words: Sequence[Word], place: int) -> bool:
    """As `online` does in `online sales`, `sales (online)` and `sales in 2024 from online`."""
    if any(own.kind == NAME for own in words[place + 1 : place + 2]):
        return True
    before = [own for own in words[:place] if own.sentence == words[place].sentence]
    is_led = bool(before) and before[-1].text.lower() in _LEAD_TO_A_PART - {",", "-", "to"}
    while before and (before[-1].text.lower() in _LEAD_TO_A_PART or before[-1].kind == TIME):
        before.pop()
    return is_led and bool(before) and before[-1].kind == NAME
