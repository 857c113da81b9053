"""Which words of a question name figures, which periods and numbers count, and which do neither."""

import re
from collections.abc import Callable, Iterator, Sequence

from finreason.ask.reading.display import Display
from finreason.ask.reading.terms import Labels, Terms, joined_spelling, key_of, spelling_of
from finreason.ask.reading.times import Time
from finreason.ask.reading.words import ASIDE, COMPANY, DISPLAY, NUMBER, PLAIN, TIME, Word
from finreason.models.judge.tagger import Tagging, WordTagger

OTHER, BEGINS, INSIDE, USED, ANOTHER_COMPANY = "O", "B", "I", "U", "C"
IN_A_NAME = BEGINS + INSIDE

Span = tuple[int, int]

_ALLOWED = {PLAIN: "OBIC", TIME: "OBIU", NUMBER: "OBIU", DISPLAY: "OI", COMPANY: "OI", ASIDE: "O"}
_TAGGINGS = 4
_LEAST_LIKELY = -4.5  # beside the likeliest, in logarithms
_LONGEST_TERM = 7
_LONGEST_LABEL = 22
_OPERATORS = frozenset(
    """without minus over per plus times daily monthly weekly quarterly list growth change average
    opening top bottom""".split()  # noqa: SIM905
)
_OF_SEVERAL = frozenset({"sum", "difference", "which"})  # after which `and` may part two names
_ARITHMETIC = frozenset({"over", "minus", "plus", "times", "defined"})


def token_of(word: Word) -> str:
    if word.kind == PLAIN:
        return word.text.lower()
    if isinstance(word.meaning, Time):
        is_relative = any(isinstance(own, str) for own in word.meaning.periods)
        return f"<time {word.meaning.stretch or ('relative' if is_relative else '')}>"
    if isinstance(word.meaning, Display):
        return "<statement>" if word.meaning.statement else f"<display {word.meaning.kind or ''}>"
    return f"<{word.kind}>"


def word_features(text: str, words: Sequence[Word], terms: Terms) -> list[list[str]]:
    tokens = ["^", "^", *map(token_of, words), "$", "$"]
    known = _known_places(text, words, terms)
    shapes = [
        "^",
        *(_shape(own, words[place - 1] if place else None) for place, own in enumerate(words)),
        "$",
    ]
    classes = [
        "^",
        *(known[n] or min(own.cues, default="") or shapes[n + 1] for n, own in enumerate(words)),
        "$",
    ]
    sentences = _sentence_features(words, known)
    rows, seen = [], set()
    for place, word in enumerate(words):
        two_back, before, token, after, two_on = tokens[place : place + 5]
        is_plain = word.kind == PLAIN
        identity = token if is_plain else word.text.lower()
        row = [
            *(
                "bias",
                f"w {token}",
                f"-1 {before}",
                f"+1 {after}",
                f"-2 {two_back}",
                f"+2 {two_on}",
            ),
            *(
                f"-1w {before} {token}",
                f"w+1 {token} {after}",
                f"-2-1 {two_back} {before}",
                f"+1+2 {after} {two_on}",
            ),
            *(f"shape {shapes[place + 1]}", f"shapes {' '.join(shapes[place : place + 3])}"),
            *(
                f"class-1 {classes[place]} {classes[place + 1]}",
                f"class+1 {classes[place + 1]} {classes[place + 2]}",
            ),
            *(
                f"-1class {before} {classes[place + 1]}",
                f"w+class {token} {classes[place + 2]}",
                f"class-w {classes[place]} {token}",
            ),
            *(f"cue {kind}" for kind in sorted(word.cues)),
            *(f"{own} {word.kind} {known[place][:1]}" for own in sentences[word.sentence]),
        ]
        row += [f"known {known[place]}"] if known[place] else []
        row += [f"suffix {token[-3:]}", f"stem {token[:4]}"] if is_plain and len(token) > 3 else []
        row += (
            [f"again {word.kind} {known[place][:1]}"]
            if identity in seen and len(identity) > 3
            else []
        )
        row += ["glued"] if place and words[place - 1].end == word.start else []
        seen.add(identity)
        rows.append(row)
    return rows


def _shape(word: Word, before: Word | None) -> str:
    if word.kind != PLAIN or not word.text[0].isalnum():
        return token_of(word)
    is_first = before is None or before.sentence != word.sentence
    return (
        "XX"
        if word.text[1:].isupper()
        else ("^X" if is_first else "X")
        if word.text[0].isupper()
        else "x"
    )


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


def _sentence_features(words: Sequence[Word], known: list[str]) -> dict[int, list[str]]:
    sentences = dict.fromkeys(word.sentence for word in words)
    if len(sentences) == 1:
        return {words[0].sentence: ["only sentence"]}
    with_terms = [
        word.sentence for place, word in zip(known, words, strict=True) if place.endswith("first")
    ]
    is_asked = any(word.text == "?" for word in words)
    features = {}
    for sentence in sentences:
        own = [word for word in words if word.sentence == sentence]
        terms, tokens = with_terms.count(sentence), [token_of(word) for word in own]
        row = [f"opens {tokens[0]}", f"ends {tokens[-1]}", f"terms {min(terms, 3)}"]
        row += [f"others {min(len(with_terms) - terms, 2)} {min(terms, 2)}"]
        row += [f"has {kind}" for kind in sorted({word.kind for word in own} - {PLAIN})]
        row += ["has arithmetic"] if any(word.cues & _ARITHMETIC for word in own) else []
        row += [
            f"has {token}"
            for token in ("what", "how", "i", "we", "my", "our", "you")
            if token in tokens
        ]
        features[sentence] = row + ["another asks"] * (is_asked and tokens[-1] != "?")
    return features


def taggings(
    text: str,
    words: Sequence[Word],
    terms: Terms,
    tagger: WordTagger,
    labels: Labels,
    names: Sequence[Span] = (),
) -> list[Tagging]:
    """The likeliest few; and the likeliest in which operators, or a filing's labels, stand whole.

    `names` are stretches of the text that must each be one name.
    """
    scores = tagger.scores(word_features(text, words, terms))
    # A word of the filing's own rows is a part of the company, and no other company.
    free = [
        _ALLOWED[own.kind].replace(ANOTHER_COMPANY * (spelling_of(own.text) in labels), "")
        for own in words
    ]
    fixed = _fixed(words, names)

    def is_label(name: str) -> bool:
        spelling = joined_spelling(name)
        return len(key_of(name)) > 1 and (spelling in labels or spelling in terms.spellings)

    def is_one_with_and(name: str) -> bool:
        return joined_spelling(name)[-1:] == ("and",) and is_label(name)

    allowed = [own or other for own, other in zip(fixed, free, strict=True)]
    if any(own.text in ("and", "&") for own in words):
        [first] = tagger.best(scores, allowed, 1)
        free = _as_labels(text, words, free, is_one_with_and, first.tags)
        allowed = [own or other for own, other in zip(fixed, free, strict=True)]
    found = tagger.best(scores, allowed, _TAGGINGS + 3 * (len(words) > 25))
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
            [other] = tagger.best(scores, constraint, 1)
            found.append(
                Tagging(other.tags, max(other.log_probability, likeliest.log_probability + least))
            )
    given = likeliest.log_probability if names else 0
    return [Tagging(tags, own - given) for tags, own in dict(found).items()]


def _fixed(words: Sequence[Word], names: Sequence[Span]) -> list[str]:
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
