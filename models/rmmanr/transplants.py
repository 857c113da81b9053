"""New questions for the teacher to answer: one question's wording, asked of another's page.

They have no labels, and need not all make sense: the student only learns what the teacher would do.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from finreason.core.example import Question
from finreason.models.drafts import gold_draft, mentions_in
from finreason.models.retriever.evidence import RetrievedExamples
from finreason.models.retriever.features import PageReading
from finreason.models.retriever.words import terms, years

_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# These say what to calculate, so they stay even where a label has them too.
_CALCULATION = frozenset(terms("total percent change net million increase decrease average"))
_LABEL_WORDS = 5


class Asked(NamedTuple):
    reading: PageReading
    operands: list[int]  # the mentions that its program uses


def transplants(train: RetrievedExamples, seed: int) -> Iterator[Question]:
    """Without end: each question in turn, on the page of one whose operands lie alike."""
    asked = [
        Asked(evidence.reading, operands)
        for example, evidence in train
        if (operands := mentions_in(gold_draft(evidence.reading, example.gold)))
    ]
    alike = defaultdict(list)
    for own in asked:
        alike[_layout(own)].append(own)
    random = Random(seed)
    while asked:
        for own in asked:
            yield transplant(own, random.choice(alike[_layout(own)]))


def transplant(donor: Asked, host: Asked) -> Question:
    """The donor's question, with the host's subjects and years."""
    words, host_words = (own.reading.question.text.split() for own in (donor, host))
    reworded: dict[int, list[str]] = {}
    for given, taken in zip(donor.operands, host.operands, strict=False):
        old, new = donor.reading.mentions[given], host.reading.mentions[taken]
        for old_label, new_label in ((old.label, new.label), (old.header, new.header)):
            span = _naming(words, old_label)
            if span and reworded.keys().isdisjoint(span):
                quoted = [word for word in new_label.split() if word.isalpha()][-_LABEL_WORDS:]
                named = [host_words[at] for at in _naming(host_words, new_label)]
                reworded |= {at: [] for at in span} | {span[0]: named or quoted}
    text = " ".join(word for at, own in enumerate(words) for word in reworded.get(at, [own]))
    return Question(_with_years_of(host, text), host.reading.question.page)


def _layout(asked: Asked) -> tuple[tuple[bool, ...], ...]:
    places = asked.reading.places[asked.operands[:3]]
    first = places[0]
    return tuple(
        (p["row"] >= 0, p["year"] > 0, p["fact"] == first["fact"], p["column"] == first["column"])
        for p in places
    )


def _naming(words: list[str], label: str) -> range:
    """The longest run of the question's words that are the label's, with gaps of one word."""
    wanted = set(terms(label)) - _CALCULATION
    runs: list[list[int]] = []
    for at, word in enumerate(words):
        if wanted.intersection(terms(word)):
            if not runs or at - runs[-1][-1] > 2:
                runs.append([])
            runs[-1].append(at)
    longest = max(runs, key=len, default=[])
    return range(longest[0], longest[-1] + 1) if longest else range(0)


def _with_years_of(host: Asked, text: str) -> str:
    dated = {host.reading.mentions[operand].year for operand in host.operands} - {0}
    old, new = sorted(set(years(text))), sorted(dated.union(host.reading.query.years))
    if not (old and new):
        return text
    if len(old) != len(new):
        new = [year + new[-1] - old[-1] for year in old]
    moved = dict(zip(map(str, old), map(str, new), strict=True))
    return _YEAR.sub(lambda year: moved.get(year[0], year[0]), text)
