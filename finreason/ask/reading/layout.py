"""A tagged question: its names, numbers and periods, and the words that stand between them."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from finreason.ask.reading.cues import cue_kinds
from finreason.ask.reading.display import Display, merged
from finreason.ask.reading.tagging import IN_A_NAME, token_of
from finreason.ask.reading.times import Time
from finreason.ask.reading.words import COMPANY, NUMBER, PLAIN, TIME, Word
from finreason.models.tagger.tagger import ANOTHER_COMPANY, BEGINS, INSIDE, OTHER, USED

NAME, SKIPPED, STRANGER = "name", "skipped", "another company"

# These join a name's words as often as they stand outside it, and say nothing either way.
FUNCTION_WORDS = frozenset(
    """a an the of in on for from to at with and or as 's , & its it their they is are was were did
    do does has have had than""".split()  # noqa: SIM905
)

_ASKS_WHETHER = re.compile(
    r"(?:^|[.?!,:;-] |\b(?:and|but|so) )(?:did|does|do|is|are|was|were|has|have|had|will|can|could)"
    r"(?:n't)? (?!you|i\b|we\b|anyone|someone|there a figure|what|how|which)"
    r"|\bwhether\b|\b(?:check|tell me|know) if\b|yes or no|\b(?:right to say|true that)\b",
    re.IGNORECASE,
)
_ASKS_HOW_MUCH = re.compile(r"\b(?:how (?:much|many)|what (?:is|was|are|were))\b", re.IGNORECASE)
_ASKS_BY_HOW_MUCH = re.compile(r"\bby (?:how (?:much|many)|what)\b", re.IGNORECASE)
_ASKS_OTHERWISE = re.compile(r"\b(?:what|how|which|who|give|show|as an?)\b|%? of\b", re.IGNORECASE)
_COMPARE = frozenset({"more", "less", "at_least", "at_most"})
_A_PERIOD = re.compile(r"(?:fiscal |financial )?(?:year|quarter|period)s?", re.IGNORECASE)
_A_FLOW = re.compile(r"payments for|(?:purchases|repayments) of|proceeds from|additions to")
_SAY_NOTHING = frozenset(
    {"the", "a", "an", "its", "their", "'s", "'", "<company>", f"<{STRANGER}>", "<aside>"}
)


class Layout:
    def __init__(
        self,
        text: str,
        words: Sequence[Word],
        tags: str,
        is_one_name: bool = False,
        implied: frozenset[str] = frozenset(),
    ) -> None:
        """`is_one_name` joins all of the names, however far apart they stand.

        `implied` are kinds of cue that allow an operation, though no listed word says them.
        """
        joined = _with_horizons(_joined(text, words, tags))
        self.text, self.words = text, _as_one_name(joined) if is_one_name else joined
        self.operands = [n for n, own in enumerate(self.words) if own.kind in (NAME, NUMBER)]
        self.times = [n for n, own in enumerate(self.words) if own.kind == TIME]
        marked = {own.sentence for own in joined if own.kind in (NAME, NUMBER, TIME)}
        self.asking = marked | {own.sentence for own in self.words if own.text == "?"}
        self.near = [own for own in self.words if own.sentence in self.asking]
        self.implied, self._places = implied, dict[str, list[str]]()
        self.near_cues = cues_of(self.near)
        self.cues = cues_of(self.words)
        self._said = " ".join(own.text for own in words).replace(" ,", ",").replace(" .", ".")

    def places_of(self, kinds: str) -> list[str]:
        """Where such cues stand: `the average of a / b` is not `a / the average of b`."""
        if kinds not in self._places:
            first, last = self.operands[0], self.operands[-1]
            places = (n for n, own in enumerate(self.words) if own.cues.intersection(kinds.split()))
            sides = {"before" if n < first else "after" if n > last else "among" for n in places}
            self._places[kinds] = sorted(sides)
        return self._places[kinds]

    @cached_property
    def display(self) -> Display:
        return display_of(self.words)

    @cached_property
    def asks_whether(self) -> bool:
        """In so many words, or tersely: `Current ratio above 1.5?`."""
        is_terse = self.near_cues & _COMPARE and not _ASKS_OTHERWISE.search(self._said)
        is_implied = "whether" in self.implied and self.implied.isdisjoint({"which", "count"})
        is_implied &= not _ASKS_BY_HOW_MUCH.search(self._said)
        return bool(
            _ASKS_WHETHER.search(self._said)
            or (is_terse and self._said.endswith("?"))
            or is_implied
        )

    @cached_property
    def context(self) -> list[str]:
        """What the question says around its names, as features for any operation on the whole."""
        tokens, near = tokens_of(self.near), self.near_cues
        relative = sorted(near & {"percent", "growth", "share", "ratio"})
        moving = sorted(near & {"change", "rise", "fall", "more", "less"})
        return [
            *(f"cue {kind}" for kind in sorted(near)),
            *(f"far {kind}" for kind in sorted(self.cues - near)),
            *(f"word {token}" for token in dict.fromkeys(tokens)),
            *(f"words {a} {b}" for a, b in dict.fromkeys(pairwise(tokens))),
            f"cues {relative} {moving} {self.display.kind}",
            f"relative {bool(relative) or self.display.kind == 'percent'}",
            f"display {self.display.kind} {bool(self.display.scale)}",
            f"whether {self.asks_whether} {bool(_ASKS_HOW_MUCH.search(self._said))}",
        ]


def display_of(words: Sequence[Word]) -> Display:
    return merged([own.meaning for own in words if isinstance(own.meaning, Display)])


def cues_of(words: Sequence[Word]) -> frozenset[str]:
    return frozenset().union(*(own.cues for own in words))


def tokens_of(words: Sequence[Word]) -> list[str]:
    """Without the words that make no difference to how the others combine."""
    return [own for own in map(token_of, words) if own not in _SAY_NOTHING]


def _with_flows(words: Sequence[Word], tags: str) -> str:
    """`Payments for equipment` is never the equipment."""
    for place, (head, link) in enumerate(pairwise(words[:-1])):
        if tags[place : place + 3] == OTHER * 2 + BEGINS and _A_FLOW.fullmatch(
            f"{head.text} {link.text}"
        ):
            tags = f"{tags[:place]}{BEGINS}{INSIDE * 2}{tags[place + 3 :]}"
    return tags


def _joined(text: str, words: Sequence[Word], tags: str) -> list[Word]:
    runs: list[tuple[str, list[Word]]] = []
    for word, tag in zip(words, _with_flows(words, tags), strict=True):
        last = runs[-1][0] if runs else ""
        if (tag == INSIDE and last == BEGINS) or tag == last == ANOTHER_COMPANY:
            runs[-1][1].append(word)
        else:
            runs.append((BEGINS if tag in IN_A_NAME else tag, [word]))
    joined = []
    for tag, run in runs:
        first = run[0]
        printed = _printed(text, run) if tag in (BEGINS, ANOTHER_COMPANY) else ""
        if _A_PERIOD.fullmatch(printed):  # `which year`
            joined.append(first._replace(text=printed, kind=PLAIN, cues=cue_kinds(printed)))
        elif any(map(str.isalnum, printed)):
            kind = NAME if tag == BEGINS else STRANGER
            joined.append(Word(printed, first.start, run[-1].end, kind, sentence=first.sentence))
        elif first.kind in (TIME, NUMBER) and tag != USED:
            joined.append(first._replace(kind=SKIPPED))
        else:
            joined += run
    return joined


def _printed(text: str, run: Sequence[Word]) -> str:
    """A name's words, less the company's own name."""
    is_said = [own.text not in FUNCTION_WORDS for own in run]
    if True in is_said:
        run = run[is_said.index(True) : len(run) - is_said[::-1].index(True)]
    printed = text[run[0].start : run[-1].end]
    for own in run:
        if own.kind == COMPANY:
            printed = printed.replace(f"attributable to {own.text}", "attributable to parent")
            printed = re.sub(rf"{re.escape(own.text)}(?:'s?)?", "", printed)
    printed = " ".join(printed.split()).strip(' ,:;-?"').removeprefix("'s ")
    return printed + ")" * (printed.count("(") - printed.count(")"))


def _with_horizons(words: list[Word]) -> list[Word]:
    """`Within a year` is no period of a filing's, so it is part of the name before it."""
    names = [n for n, own in enumerate(words) if own.kind == NAME]
    for place, word in enumerate(words):
        is_horizon = isinstance(word.meaning, Time) and word.meaning.stretch == "horizon"
        if word.kind == TIME and is_horizon and names:
            owner = max((n for n in names if n < place), default=names[0])
            words[owner] = words[owner]._replace(text=f"{words[owner].text} {word.text}")
            words[place] = word._replace(kind=PLAIN, text="", meaning=None)
    return [own for own in words if own.text]


def _as_one_name(words: list[Word]) -> list[Word]:
    names = [own for own in words if own.kind == NAME]
    whole = " ".join(own.text for own in names)
    return [
        own._replace(text=whole) if own.kind == NAME else own
        for own in words
        if own.kind != NAME or own is names[0]
    ]
