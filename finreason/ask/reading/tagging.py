"""Which words of a question name figures, which periods and numbers count, and which do neither."""

import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from finreason.ask.reading.display import Display
from finreason.ask.reading.terms import Labels, Terms, joined_spelling, key_of, spelling_of
from finreason.ask.reading.times import Time
from finreason.ask.reading.words import ASIDE, COMPANY, DISPLAY, NUMBER, PLAIN, TIME, Word
from finreason.models.finder.vectors import Floats
from finreason.models.tagger.tagger import (
    ANOTHER_COMPANY,
    BEGINS,
    INSIDE,
    OTHER,
    TAGS,
    USED,
    Tagging,
    Token,
    likeliest_taggings,
)

IN_A_NAME = BEGINS + INSIDE

TextSpan = tuple[int, int]

_ALLOWED = {PLAIN: "OBIC", TIME: "OBIU", NUMBER: "OBIU", DISPLAY: "OI", COMPANY: "OI", ASIDE: "O"}
_TAGGINGS = 4
_LEAST_LIKELY = -4.5  # beside the likeliest, in logarithms
_LONGEST_TERM = 7
_LONGEST_LABEL = 22
_OPERATORS = frozenset(
    """without minus over per plus times daily monthly weekly quarterly list growth change average
    opening top bottom""".split()  # noqa: SIM905
)
_OF_SEVERAL = frozenset(
    {"sum", "difference", "which", "without", "minus", "plus"}
)  # after which `and` may part two names
_TRAITS = (
    *(TIME, NUMBER, DISPLAY, COMPANY, ASIDE, "capital", "capitals", "cue", "operator", "glued"),
    *("concept first", "concept later", "measure first", "measure later", "again"),
)
_STAND_INS = {COMPANY: "company", ASIDE: "etc"}  # so that neither can change a reading


def token_of(word: Word) -> str:
    if word.kind == PLAIN:
        return word.text.lower()
    if isinstance(word.meaning, Time):
        is_relative = any(isinstance(own, str) for own in word.meaning.periods)
        return f"<time {word.meaning.stretch or ('relative' if is_relative else '')}>"
    if isinstance(word.meaning, Display):
        return "<statement>" if word.meaning.statement else f"<display {word.meaning.kind or ''}>"
    return f"<{word.kind}>"


def tagger_input(text: str, words: Sequence[Word], terms: Terms) -> tuple[Token, ...]:
    """With what its encoder cannot see, since that knows no capitals and none of our terms."""
    tokens, seen, end = [], set(), -1
    for word, known in zip(words, _known_places(text, words, terms), strict=True):
        is_growth = word.kind == DISPLAY and "/" in word.text  # as `(2024 - 2023) / 2023` is
        said = "percent growth" if is_growth else word.text.lower()
        has = {
            **dict.fromkeys((word.kind, known), True),
            "capital": word.kind == PLAIN and word.text[0].isupper(),
            "capitals": word.kind == PLAIN and word.text[1:].isupper(),
            "cue": bool(word.cues),
            "operator": bool(word.cues & _OPERATORS),
            "glued": word.start == end,
            "again": said in seen and len(said) > 3,
        }
        traits = tuple(place for place, name in enumerate(_TRAITS) if has.get(name))
        tokens.append(Token(_STAND_INS.get(word.kind, said), traits))
        seen.add(said)
        end = word.end
    return tuple(tokens)


def _known_places(text: str, words: Sequence[Word], terms: Terms) -> list[str]:
    """For each word of a concept's or a measure's name: which it is, and where in it."""
    places = [""] * len(words)
    for start, end in _spans(words, _LONGEST_TERM):
        name = text[words[start].start : words[end - 1].end]
        if not any(places[start:end]) and terms.known(name):
            kind = "measure" if terms.is_ratio(name) else "concept"
            places[start:end] = [f"{kind} first", *[f"{kind} later"] * (end - start - 1)]
    return places


def _spans(words: Sequence[Word], longest: int) -> Iterator[tuple[int, int]]:
    """Runs within a sentence whose first and last words say something, the longest first."""
    says = [own.kind == PLAIN and bool(key_of(own.text)) for own in words]
    for size in range(min(longest, len(words)), 0, -1):
        for start in range(len(words) - size + 1):
            first, last = start, start + size - 1
            if says[first] and says[last] and words[first].sentence == words[last].sentence:
                yield start, start + size


def taggings(
    text: str,
    words: Sequence[Word],
    terms: Terms,
    scores: Floats,
    labels: Labels,
    names: Sequence[TextSpan] = (),
) -> list[Tagging]:
    """The likeliest few; and the likeliest in which operators, or a filing's labels, stand whole.

    `scores` are the tagger's. `names` are stretches of the text that must each be one name.
    """
    # A word of the filing's own rows is a part of the company, and no other company.
    free = [
        _ALLOWED[own.kind].replace(ANOTHER_COMPANY * (spelling_of(own.text) in labels), "")
        for own in words
    ]
    is_ours = [
        own.kind == PLAIN and ANOTHER_COMPANY not in tags
        for own, tags in zip(words, free, strict=True)
    ]
    scores, inside, company = scores.copy(), TAGS.index(INSIDE), TAGS.index(ANOTHER_COMPANY)
    scores[is_ours, inside] = np.logaddexp(scores[is_ours, inside], scores[is_ours, company])
    fixed = _fixed(words, names)

    def is_label(name: str) -> bool:
        spelling = joined_spelling(name)
        return len(key_of(name)) > 1 and (spelling in labels or spelling in terms.spellings)

    def is_one_with_and(name: str) -> bool:
        return joined_spelling(name)[-1:] == ("and",) and is_label(name)

    allowed = [own or other for own, other in zip(fixed, free, strict=True)]
    if any(own.text in ("and", "&") for own in words):
        [first] = likeliest_taggings(scores, allowed, 1)
        free = _as_labels(text, words, free, is_one_with_and, first.tags)
        allowed = [own or other for own, other in zip(fixed, free, strict=True)]
    found = likeliest_taggings(scores, allowed, _TAGGINGS + 3 * (len(words) > 25))
    likeliest = found[0]
    found = [
        own for own in found if own.log_probability >= likeliest.log_probability + _LEAST_LIKELY
    ]
    known = _known_places(text, words, terms)
    apart = [
        OTHER if word.cues & _OPERATORS and not place and not _is_hyphenated(text, word) else own
        for word, own, place in zip(words, free, known, strict=True)
    ]

    is_listing = not _OF_SEVERAL.isdisjoint(kind for own in words for kind in own.cues)
    listed = [
        OTHER if is_listing and "and" in word.cues and OTHER in own and not place else own
        for word, own, place in zip(words, free, known, strict=True)
    ]
    dated = [USED if word.kind == TIME else own for word, own in zip(words, free, strict=True)]
    for tags, least in (
        (apart, -4),
        (listed, -2),
        (dated, -5),
        (_as_labels(text, words, free, is_label, likeliest.tags), -0.3),
    ):
        constraint = [own or other for own, other in zip(fixed, tags, strict=True)]
        if any(tag not in own for tag, own in zip(likeliest.tags, constraint, strict=True)):
            [other] = likeliest_taggings(scores, constraint, 1)
            found.append(
                Tagging(other.tags, max(other.log_probability, likeliest.log_probability + least))
            )
    given = likeliest.log_probability if names else 0
    return [Tagging(tags, own - given) for tags, own in dict(found).items()]


def _fixed(words: Sequence[Word], names: Sequence[TextSpan]) -> list[str]:
    fixed = [""] * len(words)
    for start, end in names:
        places = [n for n, own in enumerate(words) if start <= own.start < end]
        for place in places:
            fixed[place] = BEGINS if place == places[0] else INSIDE
        if places and (after := places[-1] + 1) < len(words) and not fixed[after]:
            fixed[after] = _ALLOWED[words[after].kind].replace(INSIDE, "")
    return fixed


def _is_hyphenated(text: str, word: Word) -> bool:
    return bool(re.search(r"\w-$", text[: word.start]) or re.match(r"-\w", text[word.end :]))


def _as_labels(
    text: str, words: Sequence[Word], allowed: list[str], is_label: Callable[[str], bool], tags: str
) -> list[str]:
    """Where a row's whole label, or a term that we know, overlaps a name, it is the name."""
    forced, is_free = list(allowed), [True] * len(words)
    for start, end in _spans(words, _LONGEST_LABEL):
        if not tags[start:end].strip(OTHER + USED):
            continue
        is_plain = all(INSIDE in own for own in allowed[start:end])
        # In `the average of weighted-average shares`, the first word is no part of the label.
        is_plain &= not words[start].cues or all(
            own.text != words[start].text for own in words[start + 1 : end]
        )
        if (
            is_plain
            and all(is_free[start:end])
            and is_label(text[words[start].start : words[end - 1].end])
        ):
            is_free[start:end] = [False] * (end - start)
            forced[start:end] = [IN_A_NAME, *[INSIDE] * (end - start - 1)]
    return forced
