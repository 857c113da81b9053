"""A tagged question: its names, numbers and periods, and the words that stand between them."""

import re
from collections.abc import Sequence
from functools import cached_property

from finreason.ask.reading.display import Display, merged
from finreason.ask.reading.tagging import ANOTHER_COMPANY, BEGINS, IN_A_NAME, INSIDE, USED, token_of
from finreason.ask.reading.times import Time
from finreason.ask.reading.words import COMPANY, NUMBER, PLAIN, TIME, Word

NAME, SKIPPED, STRANGER = "name", "skipped", "another company"

_ASKS_WHETHER = re.compile(
    r"(?:^|[.?!,:;-] |\b(?:and|but|so) )(?:did|does|do|is|are|was|were|has|have|had|will|can|could)"
    r"(?:n't)? (?!you|i\b|we\b|anyone|there a figure|what|how|which)|\bwhether\b|\b(?:check|tell me|know) if\b|yes or no",
    re.IGNORECASE,
)
_ASKS_HOW_MUCH = re.compile(r"\b(?:how (?:much|many)|what (?:is|was|are|were))\b", re.IGNORECASE)


class Layout:
    def __init__(self, text: str, words: Sequence[Word], tags: str) -> None:
        self.text, self.words = text, _with_horizons(_joined(text, words, tags))
        self.operands = [n for n, own in enumerate(self.words) if own.kind in (NAME, NUMBER)]
        self.times = [n for n, own in enumerate(self.words) if own.kind == TIME]
        marked = {self.words[place].sentence for place in (*self.operands, *self.times)}
        self.asking = marked | {own.sentence for own in self.words if own.text == "?"}
        self.near = [own for own in self.words if own.sentence in self.asking]
        self.near_cues = cues_of(self.near)
        self.cues = cues_of(self.words)

    @cached_property
    def display(self) -> Display:
        return merged([own.meaning for own in self.words if isinstance(own.meaning, Display)])

    @cached_property
    def asks_whether(self) -> bool:
        return bool(_ASKS_WHETHER.search(self.text))

    @cached_property
    def context(self) -> list[str]:
        """What the question says around its names, as features for any operation on the whole."""
        tokens = tokens_of(self.near)
        near = self.near_cues
        kinds = [near & own for own in ({"percent", "growth", "share", "ratio"}, {"change", "rise", "fall", "more", "less"})]
        return [
            *(f"cue {kind}" for kind in sorted(near)),
            *(f"far {kind}" for kind in sorted(self.cues - near)),
            *(f"word {token}" for token in dict.fromkeys(tokens)),
            *(f"words {a} {b}" for a, b in dict.fromkeys(zip(tokens, tokens[1:], strict=False))),
            f"cues {sorted(kinds[0])} {sorted(kinds[1])} {self.display.kind}",
            f"display {self.display.kind} {bool(self.display.scale)}",
            f"whether {self.asks_whether} {bool(_ASKS_HOW_MUCH.search(self.text))}",
        ]


def cues_of(words: Sequence[Word]) -> frozenset[str]:
    return frozenset().union(*(own.cues for own in words))


def tokens_of(words: Sequence[Word]) -> list[str]:
    """Without the words that make no difference to how the others combine."""
    tokens = map(token_of, words)
    return [own for own in tokens if own not in ("the", "a", "an", "its", "their", "'s", "'", "<company>", f"<{STRANGER}>", "<aside>")]


def _joined(text: str, words: Sequence[Word], tags: str) -> list[Word]:
    runs: list[tuple[str, list[Word]]] = []
    for word, tag in zip(words, tags, strict=True):
        last = runs[-1][0] if runs else ""
        if (tag == INSIDE and last == BEGINS) or tag == last == ANOTHER_COMPANY:
            runs[-1][1].append(word)
        else:
            runs.append((BEGINS if tag in IN_A_NAME else tag, [word]))
    joined = []
    for tag, run in runs:
        first = run[0]
        printed = text[first.start : run[-1].end]
        for own in run:
            printed = re.sub(rf"{re.escape(own.text)}(?:'s?)?", "", printed) if own.kind == COMPANY else printed
        printed = _closed(" ".join(printed.split()).strip(" ,:;-?"))
        if tag in (BEGINS, ANOTHER_COMPANY) and any(map(str.isalnum, printed)):
            kind = NAME if tag == BEGINS else STRANGER
            joined.append(Word(printed, first.start, run[-1].end, kind, sentence=first.sentence))
        elif first.kind in (TIME, NUMBER) and tag != USED:
            joined.append(first._replace(kind=SKIPPED))
        else:
            joined += run
    return joined


def _closed(name: str) -> str:
    return name + ")" * (name.count("(") - name.count(")"))


def _with_horizons(words: list[Word]) -> list[Word]:
    """`Within a year` is no period of a filing's, so it is part of the name before it."""
    for place, word in enumerate(words):
        names = [n for n, own in enumerate(words) if own.kind == NAME]
        if word.kind == TIME and isinstance(word.meaning, Time) and word.meaning.stretch == "horizon" and names:
            owner = max((n for n in names if n < place), default=names[0])
            words[owner] = words[owner]._replace(text=f"{words[owner].text} {word.text}")
            words[place] = word._replace(kind=PLAIN, text="", meaning=None)
    return [own for own in words if own.text]
