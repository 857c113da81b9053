"""What stands around a request's question: words that only instruct, and words that narrow it.

asides.toml has the wordings.
"""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path

from finreason.ask.reading.companies import accounting_words
from finreason.ask.reading.terms import Terms, key_of
from finreason.ask.reading.times import Time
from finreason.ask.reading.words import COMPANY, NUMBER, PLAIN, Word
from finreason.core.periods import MONTH, Period, count_in_words

TABLE = Path(__file__).with_suffix(".toml")

_LEADS_IN = r"(?i:(?:and|but|so|then|now|please|just|kindly) )*"
_TOO_GENERAL = key_of("cost expense income amount balance figure value margin rate ratio charge")
_PRONOUN = re.compile(r"\b(?:its|their|they|(?:did|does|has) it)\b", re.IGNORECASE)
_NO_NAME = re.compile(rf"I\b.*|\w+day|{MONTH}|[A-Z&]+s?|English")
_A_SUBJECT = re.compile(r"(?!This|That|It\b|T?[Hh]ere)\w+(?:'s| is| was| has| had| \w+ed)\b")
_BEFORE_A_PART = (" for ", " in ", " to ", " on ", " about ")
_THE_WHOLE = frozenset({"this", "our", "my", "your", "whole", "entire", "any", "every"})
_A_FORM = re.compile(r"\d+-?[KQF]\b")
_NEAR = 12  # characters

_Clause = Sequence[Word]


@cache
def _wordings(kind: str) -> str:
    either = "|".join(tomllib.loads(TABLE.read_text("utf-8"))[kind])
    return rf"(?i:(?:(?<!\w)|(?=\W))(?:{either})(?:(?!\w)|(?<=\W)))"


def idle_places(text: str) -> set[int]:
    """Of the letters in phrases that instruct, and say nothing about any figure."""
    spans = [own.span() for own in re.finditer(_wordings("idle"), text)]
    if asks := re.search(r"(?i)\b(?:did|does|was|is)\b(?! the\b)", text):
        verbs = re.compile(rf"{_wordings('reports')}(?= (?:as|in|for|at|on|when)\b|[?.,])")
        spans += [own.span() for own in verbs.finditer(text, asks.end())]
    return {place for span in spans for place in range(*span)}


@dataclass(frozen=True)
class RequestReader:
    text: str
    words: Sequence[Word]
    terms: Terms
    parts: Collection[str]  # the words in the names of the company's parts
    names_in: Callable[[Sequence[Word]], list[str]]  # the figures that some words name

    def qualifiers(self) -> tuple[Word, ...]:
        """Words beside the question that may narrow it, as in `I cover Europe. What were sales?`"""
        clauses = list(self._clauses())
        main = next((n for n, own in enumerate(clauses) if self._asks(own)), None)
        if main is None or len(clauses) == 1:
            return ()
        question = [own for own in self.words if own.sentence == clauses[main][0].sentence]
        question = [own for own in question if own.start >= clauses[main][0].start]
        is_vague = not any(key_of(own) - _TOO_GENERAL for own in self.names_in(question))
        later = [own for own in clauses[main + 1 :] if own[0].sentence > question[0].sentence]
        around = (*clauses[:main], *later)
        return tuple(word for own in around for word in self._qualifiers(own, question, is_vague))

    def _said(self, words: _Clause) -> str:
        return self.text[words[0].start : words[-1].end] if words else ""

    def _says(self, kind: str, words: _Clause) -> bool:
        return bool(re.search(_wordings(kind), self._said(words)))

    def _clauses(self) -> Iterator[_Clause]:
        """Sentences, each parted where a request begins after a comma."""
        begins = re.compile(rf"{_LEADS_IN}(?:{_wordings('asks')}|{_wordings('wishes')})")
        wishes = re.compile(_wordings("wishes"))
        for _, group in groupby(self.words, lambda own: own.sentence):
            sentence = list(group)
            cuts = [
                place
                for place, (mark, word) in enumerate(pairwise(sentence), 1)
                if (
                    begins.match(self.text, word.start)
                    if mark.text in (",", ":")
                    else mark.text in ("and", "so") and wishes.match(self.text, word.start)
                )
                and word.text != "which"
                and not self._asks(sentence[:place])
            ]
            yield from (sentence[a:b] for a, b in pairwise([0, *cuts[:1], len(sentence)]))

    def _asks(self, clause: _Clause) -> bool:
        """A wish or a command must be for something: `I need the answer` is not the question."""
        if clause[-1].text == "?":
            return True
        if re.match(rf"{_LEADS_IN}{_wordings('asks')}", self._said(clause)):
            return bool(_years(clause)) or self._names_a_term(clause)
        if not (wish := re.search(_wordings("wishes"), self._said(clause))):
            return False
        wished = [own for own in clause if own.start > clause[0].start + wish.start()]
        is_asked = any(own.text == "?" for own in self.words)
        return bool(_years(wished)) or (self._names_a_term(wished) and not is_asked)

    def _names_a_term(self, clause: _Clause) -> bool:
        says = [own for own in clause if own.kind == PLAIN and key_of(own.text)]
        runs = (says[n : n + size] for size in range(1, 5) for n in range(len(says)))
        return any(self.terms.known(self._said(own)) for own in runs)

    def _amounts(self, clause: _Clause) -> list[Word]:
        """Not `one figure`, or the number of a form."""
        numbers = (own for own in clause if own.kind == NUMBER)
        return [
            own
            for own in numbers
            if not (own.text.isalpha() and count_in_words(own.text.lower()))
            and not _A_FORM.match(self.text, own.start)
        ]

    def _qualifiers(self, clause: _Clause, question: _Clause, is_vague: bool) -> list[Word]:
        """A supposed amount, a part of the company, or another company."""
        found = self._amounts(clause) if self._says("supposes", clause) else []
        found = [own for own in found if not own.text.isdigit()]
        asked = key_of(self._said(question))
        new = [own for own in clause if own.kind == PLAIN and key_of(own.text) - asked]
        topics = [
            clause[0].start + own.end()
            for own in re.finditer(_wordings("topic"), self._said(clause))
        ]
        topical = [own for own in new if any(0 < own.start - end < _NEAR for end in topics)]
        found += [own for own in topical if is_vague and _names_an_item(own)]
        is_whole = any(own.kind == COMPANY for own in question)
        is_restricted = self._says("restricts", clause)
        if is_whole and not is_restricted:
            return found
        is_ours = any(own.kind == COMPANY for own in self.words)
        refers = clause[0].start < question[0].start and _PRONOUN.search(self._said(question))
        for word in new:
            is_name = not word.text.islower() and not _NO_NAME.fullmatch(word.text)
            is_part = key_of(word.text) <= set(self.parts) - accounting_words()
            is_dwelt_on = is_restricted or word in topical
            if word is clause[0]:
                is_subject = not is_ours and refers and _A_SUBJECT.match(self.text, word.start)
                found += [word] * bool(is_subject or (is_part and (is_dwelt_on or refers)))
            elif is_name:
                is_singled_out = is_restricted and self.text[: word.start].endswith(_BEFORE_A_PART)
                is_another = not is_ours and (is_dwelt_on or refers)
                found += [word] * bool(is_part or is_singled_out or is_another)
            is_a_part = re.match(rf" {_wordings('parts')}", self.text[word.end :])
            if is_a_part and word.text.lower() not in _THE_WHOLE:
                found += [word] * bool(is_name or is_part or is_dwelt_on or refers)
        return found


def _names_an_item(word: Word) -> bool:
    return word.text not in ("to", "long") and key_of(word.text) <= accounting_words()


def _years(words: _Clause) -> set[int]:
    times = (own.meaning for own in words if isinstance(own.meaning, Time))
    periods = (own for time in times for own in time.periods)
    return {own.year for own in periods if isinstance(own, Period) and own.year}
