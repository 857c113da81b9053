"""A long request's question, without the role and the purpose that lead up to it.

Only what cannot change the answer is left out. requests.toml has the wordings.
"""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise, takewhile
from pathlib import Path
from typing import NamedTuple

from finreason.ask.reading.companies import accounting_words
from finreason.ask.reading.terms import Terms, bases_in, key_of
from finreason.ask.reading.times import Time
from finreason.ask.reading.words import COMPANY, DISPLAY, NUMBER, PLAIN, TIME, Word
from finreason.core.periods import MONTH, Period, count_in_words

TABLE = Path(__file__).with_suffix(".toml")

_LEADS_IN = r"(?i:(?:and|but|so|then|now|please|just|kindly) )*"
_TOO_GENERAL = key_of("cost expense income amount balance figure value margin rate ratio charge")
_PRONOUN = re.compile(r"\b(?:its|their|they|(?:did|does|has) it)\b", re.IGNORECASE)
_THE_ASKER = re.compile(r"\b(?:i|we|my|our|you|your)\b", re.IGNORECASE)
_OWN_PLANS = re.compile(r"(?:forecast|plan|project|budget|expect)\w*", re.IGNORECASE)
_THE_COMPANYS = re.compile(r"\b(?:its|their|management|company|they)\b", re.IGNORECASE)
_NO_NAME = re.compile(rf"I\b.*|\w+day|{MONTH}|[A-Z&]+s?|English")
_A_SUBJECT = re.compile(r"(?!This|That|It\b|T?[Hh]ere)\w+(?:'s| is| was| has| had| \w+ed)\b")
_BEFORE_A_PART = (" for ", " in ", " to ", " on ", " about ")
_THE_WHOLE = frozenset({"this", "our", "my", "your", "whole", "entire", "any", "every"})
_A_FORM = re.compile(r"\d+-?[KQF]\b")
_OPERATE = frozenset(
    """share percent ratio per average median growth change rise fall opening without minus plus
    over times against yearly sequential compound annualized daily weekly monthly quarterly top
    bottom difference more less""".split()  # noqa: SIM905
)
_COMBINE = frozenset({"plus", "minus", "over", "times", "against", "share", "percent", "average"})
_LINKS = frozenset({"on", "to", "from", "To", "From", "up"})
_PLACES = frozenset({"above", "below", "under", "top", "bottom"})
_SHORTEST_PURPOSE = 4  # words, of a clause in the question's own sentence
_NEAR = 12  # characters

_Clause = Sequence[Word]


class Request(NamedTuple):
    text: str
    # Words beside the question that may narrow it, as in `I cover Europe. What were sales?`
    qualifiers: tuple[Word, ...] = ()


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

    def request(self) -> Request:
        clauses = list(self._clauses())
        main = next((n for n, own in enumerate(clauses) if self._asks(own)), None)
        if main is None or len(clauses) == 1:
            return Request(self.text)
        question = [own for own in self.words if own.sentence == clauses[main][0].sentence]
        question = [own for own in question if own.start >= clauses[main][0].start]
        names = self.names_in(question)
        is_vague = not any(key_of(own) - _TOO_GENERAL for own in names)
        first = main
        if is_vague or self._says("refers_back", _before_a_formula(question)):
            named = (n for n in range(main) if self.names_in(clauses[n]))
            first = next(named, max(main - 1, 0))
        asking = [own for own in self.words if own.start >= clauses[first][0].start]
        later = [own for own in clauses[main + 1 :] if own[0].sentence > question[0].sentence]
        left_out = [own for own in clauses[:first] if self._only_leads_in(own, asking)]
        left_out += [own for own in later if self._only_advises(own, question, names)]
        qualifiers = [
            word
            for own in (*clauses[:main], *later)
            for word in self._qualifiers(own, question, is_vague)
        ]
        kept = [
            self._from_its_term(own) if n < main else own
            for n, own in enumerate(clauses)
            if own not in left_out
        ]
        return Request(
            self.text if kept == clauses else self._of(kept, left_out), tuple(qualifiers)
        )

    def _from_its_term(self, clause: _Clause) -> _Clause:
        """Without the start of `I am writing a memo on the quick ratio, which is ...`."""
        first = next((n for n in range(len(clause)) if self._names_a_term(clause[: n + 1])), 0)
        links = [n for n, own in enumerate(clause[:first]) if own.text in ("on", "for", "am")]
        start = clause[: links[-1] + 1] if links else []
        is_idle = all(own.kind == PLAIN and own.text != '"' for own in start)
        is_idle = is_idle and not self._may_adjust(start, clause) and not _operates(start)
        return clause[len(start) :] if is_idle and _THE_ASKER.search(self._said(start)) else clause

    def _of(self, clauses: list[_Clause], left_out: list[_Clause]) -> str:
        """What the others say of how to show the answer, or of the statement, stays."""
        kept = " ".join(map(self._said, clauses))
        shown = [f"{word.text}." for own in left_out for word in own if word.kind == DISPLAY]
        return " ".join([re.sub(rf"^{_LEADS_IN}", "", kept), *shown])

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

    def _only_leads_in(self, clause: _Clause, asking: _Clause) -> bool:
        """A whole sentence, or an opening clause with a purpose. `In Europe, ...` is neither."""
        said = self._said(clause)
        if self._may_adjust(clause, asking) or self._may_calculate(clause):
            return False
        if clause[0].sentence < asking[0].sentence or self._said(asking).startswith("so "):
            return True
        if len(clause) <= _SHORTEST_PURPOSE:
            return False
        if re.match(_wordings("purpose"), said):
            return True
        is_purpose = re.match(_wordings("perhaps_purpose"), said) or _THE_ASKER.search(said)
        is_purpose = is_purpose or re.match(_wordings("wishes"), self._said(asking))
        return bool(is_purpose) and not self._names_a_term(clause) and not _operates(clause)

    def _only_advises(self, clause: _Clause, question: _Clause, names: list[str]) -> bool:
        """It says where the figure is, or names again a figure that the question has."""
        if self._says("glosses", clause) and any("average" in own.cues for own in question):
            return _years(clause) <= {own - back for own in _years(question) for back in (0, 1)}
        if self._may_adjust(clause, question) or clause[-1].text == "?":
            return False
        if self._says("locates", clause):
            return not _operates([own for own in clause if own.text not in _PLACES])
        again = self.names_in(clause)
        are_named = all(key_of(own) in map(key_of, names) for own in again)
        return bool(again) and are_named and len(names) > 1 and not _operates(clause)

    def _may_adjust(self, clause: _Clause, asking: _Clause) -> bool:
        said = self._said(clause)
        is_own = _THE_ASKER.search(said) and not _THE_COMPANYS.search(said)
        bases = (said[start:end] for basis, start, end in bases_in(said) if basis)
        is_dated = _years(asking) and _years(clause) <= _years(asking)
        return (
            self._says("adjusts", clause)
            or any(not (is_own and _OWN_PLANS.fullmatch(own)) for own in bases)
            or (any(own.kind == TIME for own in clause) and not is_dated)
            or bool(self._amounts(clause))
        )

    def _may_calculate(self, clause: _Clause) -> bool:
        """As `Reserve life is reserves over production` does."""
        cues = (own.cues for own in clause if own.text not in _LINKS)
        kinds = frozenset().union(*cues)
        is_opening = any(own.text in ("opening", "beginning") for own in clause)
        return is_opening or (bool(kinds & _COMBINE) and len(self.names_in(clause)) > 1)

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


def _before_a_formula(question: _Clause) -> _Clause:
    return [*takewhile(lambda own: own.text not in ":(" and "defined" not in own.cues, question)]


def _operates(clause: _Clause) -> bool:
    return any(own.cues & _OPERATE and own.text not in _LINKS for own in clause)


def _years(words: _Clause) -> set[int]:
    times = (own.meaning for own in words if isinstance(own.meaning, Time))
    periods = (own for time in times for own in time.periods)
    return {own.year for own in periods if isinstance(own, Period) and own.year}
