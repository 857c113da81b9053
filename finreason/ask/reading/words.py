"""A question's words, in which each thing that can be read exactly is one word."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from finreason.ask.reading.cues import find_cues
from finreason.ask.reading.display import Display, find_displays
from finreason.ask.reading.times import Time, find_times, respelt
from finreason.core.numbers import find_numbers, unit_beside
from finreason.core.periods import MONTH, count_in_words
from finreason.core.units import CURRENCY, SCALE, SCALE_FACTORS
from finreason.rules.finance.wording import words_of

PLAIN, TIME, NUMBER, DISPLAY, COMPANY, ASIDE = (
    "plain",
    "time",
    "number",
    "display",
    "company",
    "aside",
)

_WORD = re.compile(
    r"(?:[A-Za-z]\.){2,}|[A-Z]/[A-Z]\b|'s\b|[^\W_]+(?:&[^\W_]+|'(?!s\b)[^\W_]+|\.com\b)*|\S"
)
_ABBREVIATIONS = frozenset(
    {
        "vs",
        "inc",
        "corp",
        "co",
        "ltd",
        "no",
        "avg",
        "incl",
        "excl",
        "adj",
        "op",
        "approx",
        "mr",
        "st",
    }
)
_AN_INITIAL = re.compile(r" [A-Z]\. (?!Wh|How|Give|Use|Round|The\b)[A-Z][a-z]")
_FACTORS = {
    "half": "0.5",
    "twice": "2",
    "double": "2",
    "doubled": "2",
    "triple": "3",
    "tripled": "3",
}
_IN_WORDS = re.compile(
    r"\b(?:(?P<many>a|one|two|three)[- ](?P<part>third|quarter|fifth|tenth)s?"
    r"(?= of\b(?! a (?:percent|point|day))|\W*$)"
    r"|(?<!first[ -])(?<!second[ -])(?<!1st )(?<!2nd )(?<!the )"
    r"(?P<factor>half(?![- ]year)|twice|doubled?|tripled?))\b",
    re.IGNORECASE,
)
_COUNTS = re.compile(
    r"\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|twelve)\b", re.IGNORECASE
)
_CURRENCY_BEFORE = re.compile(rf"(?:{CURRENCY}) ?$")
_UNIT_AFTER = re.compile(
    rf" ?(?:(?:{SCALE})\b|(?P<percent>per ?cent\b|(?:percentage )?points?\b)"
    r"|(?P<basis>basis points?|bps?)\b|x\b)",
    re.IGNORECASE,
)
# What is not wanted, how to show a sign, and the 100 that makes a percentage.
_ASIDE = re.compile(
    r"(?:(?:(?<=[,(;] )|(?<=\()|\band )not(?! counting| including| yet)"
    r"|\b(?:rather than|as opposed to|instead of)"
    r"|(?:^|(?<=[,.;:?] )|(?<=and )|(?<=so )|(?<=[Pp]lease ))"
    r"(?:ignore|skip|disregard|forget|do not|don't|never mind))\b[^,.;:?()]*"
    r"|(?:^|(?<=[,.;:?] ))[^,.;:?]{0,40}\b(?:as (?:a )?negative|negative if|minus sign)\b"
    r"(?:(?! and )[^,.;:?])*"
    r"|(?:[x*\u00d7]|times|multipl(?:y|ied)(?: it)? by) ?100\b(?![,.]\d)%?",
    re.IGNORECASE,
)
# Where to look, and what not to do besides.
_ADVICE = re.compile(
    r"\b(?:(?:shown|listed|reported|found|presented|included) (?:under|in|within) (?:the )?"
    r"(?:operating|investing|financing)[- ](?:activities|section)(?: section)?"
    r"|(?<=\()the (?:operating|investing|financing)[- ]activities line"
    r"|(?:with no|without(?: any)?) (?:other |further )?(?:adjustments?|rounding)"
    r"|(?:the|an) add-back|as an? (?:positive (?:outflow|cost)|outflow)"
    r"|subtract(?:ing)? the earlier(?: year| figure)? from the later(?: one| year)?"
    r"|(?:and )?nothing (?:else|more)"
    r"|(?<=[.?] )(?:it|you(?:'ll| will| can| should) (?:find|see) it)(?: \w+){0,4}?"
    r" (?:below|above|beneath|underneath) [a-z &-]+(?=\.|$)"
    r"|(?:at|using) (?:balance sheet )?(?:carrying|book) values?(?=[.?,])"
    r"|(?:start|begin)(?:n?ing)? (?:from|with)(?! #| the (?:year|quarter)| FY| fiscal| \d))\b",
    re.IGNORECASE,
)
# A rate of growth, spelt out: `(FY24 - FY23) / FY23`.
_AN_END = (
    r"(?:(?:FY ?|fiscal )?\d{4}|FY ?\d\d|(?:end|beginn|start|clos|open)ing|current|prior|new|old)"
    r"(?: (?:year|value|balance))*"
)
_GROWTH = re.compile(
    rf"\({_AN_END} [-\u2212] (?P<base>{_AN_END})\) ?/ ?(?P=base)"
    rf"|\({_AN_END} ?/ ?{_AN_END}\)(?: ?\^ ?\(1 ?/ ?\w+\))? [-\u2212] 1\b",
    re.IGNORECASE,
)
_A_NOTE = re.compile(
    r"(?:(?<=\bthe )|(?<=\bits )|(?<='s ))(?P<subject>(?:[\w-]+ ){1,2}?)"
    r"(?:footnotes?|disclosures?|note(?! (?:payable|receivable|due)))\b",
    re.IGNORECASE,
)
# The dates of a fiscal year that has just been named: `FY21, the year to June 2021`.
_GLOSS = re.compile(
    r"\b(?:FY ?'?\d{2,4}|fiscal (?:year )?\d{4})(?P<gloss> \((?!vs|versus|compared|against)[^()]*"
    rf"{MONTH}[^()]*\d{{4}}\)|,? (?:(?:the latter being )?the (?:fiscal )?year |which )?"
    rf"end(?:ed|ing)(?: on| in)? (?:\d\d? )?{MONTH}(?: \d\d?,)? \d{{4}})",
    re.IGNORECASE,
)

_Found = tuple[int, int, Time | Display | str | None]


class Word(NamedTuple):
    text: str
    start: int
    end: int
    kind: str = PLAIN
    meaning: Time | Display | str | None = None  # a number's is its literal
    cues: frozenset[str] = frozenset()  # on every word of a cue
    sentence: int = 0


def plain_text(question: str) -> str:
    return respelt(" ".join(question.replace("\u2019", "'").split()))


def read_words(text: str, company: re.Pattern[str] | None = None) -> list[Word]:
    """`text` is a question's `plain_text`."""
    exact: list[Word] = []
    is_taken = [False] * len(text)
    rest = text
    finders: list[tuple[str, Callable[[str], Iterable[_Found]]]] = [
        (ASIDE, partial(_matches, _ASIDE)),
        (ASIDE, lambda rest: [(*own.span("gloss"), None) for own in _GLOSS.finditer(rest)]),
        (ASIDE, partial(_matches, _ADVICE)),
        (ASIDE, _notes),
        (DISPLAY, _growth_rates),
        (COMPANY, partial(_matches, company)),
        (NUMBER, _fractions),
        (TIME, find_times),
        (DISPLAY, find_displays),
        (NUMBER, _numbers),
    ]
    for kind, find in finders:
        for start, end, meaning in find(rest):
            if not any(is_taken[start:end]):
                is_taken[start:end] = [True] * (end - start)
                exact.append(Word(text[start:end], start, end, kind, meaning))
                rest = f"{rest[:start]}{'#' * (end - start)}{rest[end:]}"
    cues = {place: kinds for span, kinds in find_cues(rest).items() for place in range(*span)}
    for command in re.finditer(r"\bAdd\b", rest):  # `what did it add` may ask for a rise
        cues[command.start()] = cues.get(command.start(), frozenset()) - {"rise"}
    plain = [
        Word(own[0], *own.span(), cues=cues.get(own.start(), frozenset()))
        for own in _WORD.finditer(rest)
        if not is_taken[own.start()]
    ]
    return _in_sentences(sorted(exact + plain, key=lambda own: own.start), text)


def without_asides(text: str, words: Iterable[Word]) -> str:
    """With every other word where it was."""
    for own in words:
        if own.kind == ASIDE:
            text = f"{text[: own.start]}{' ' * len(own.text)}{text[own.end :]}"
    return text


def _in_sentences(words: list[Word], text: str) -> list[Word]:
    numbered, sentence = [], 0
    for place, word in enumerate(words):
        numbered.append(word._replace(sentence=sentence))
        is_short_form = word.text == "." and words[place - 1].text.lower() in _ABBREVIATIONS
        is_short_form |= bool(_AN_INITIAL.match(text, max(word.start - 2, 0)))
        sentence += (
            word.text in ".?!" and not is_short_form and text[word.end : word.end + 1] == " "
        )
    return numbered


def _matches(pattern: re.Pattern[str] | None, text: str) -> list[_Found]:
    return [(*own.span(), None) for own in pattern.finditer(text)] if pattern else []


def _notes(text: str) -> list[_Found]:
    """`The lease footnote` adds nothing to a question about leases."""

    def is_repeated(match: re.Match[str]) -> bool:
        elsewhere = words_of(f"{text[: match.start()]} {text[match.end() :]} segment")
        return words_of(match["subject"]) <= elsewhere

    return [(*own.span(), None) for own in _A_NOTE.finditer(text) if is_repeated(own)]


def _growth_rates(text: str) -> list[_Found]:
    """Such a formula asks for a percentage, if its years are named elsewhere."""
    return [
        (*own.span(), Display(kind="percent"))
        for own in _GROWTH.finditer(text)
        if all(year in text.replace(own[0], "") for year in re.findall(r"\d\d+", own[0]))
    ]


def _fractions(text: str) -> list[_Found]:
    return [(*own.span(), _fraction(own)) for own in _IN_WORDS.finditer(text)]


def _fraction(match: re.Match[str]) -> str:
    if match["factor"]:
        return _FACTORS[match["factor"].lower()]
    parts = {"third": 3, "quarter": 4, "fifth": 5, "tenth": 10}[match["part"].lower()]
    return f"{(count_in_words(match['many']) or 1) / parts:.15g}"


def _numbers(text: str) -> list[tuple[int, int, str]]:
    found = [(*own.span(), str(count_in_words(own[0]))) for own in _COUNTS.finditer(text)]
    for number in find_numbers(text):
        start, end, literal = number.start, number.end, number.literal.lstrip("-")
        start += text[start] == "-"
        if currency := _CURRENCY_BEFORE.search(text, max(0, start - 5), start):
            start = currency.start()
        if not number.is_percent and (unit := _UNIT_AFTER.match(text, end)):
            end, size = unit.end(), SCALE_FACTORS.get(unit_beside(text, number).scale, 1)
            if unit["basis"]:
                literal = f"{abs(number.value) / 100:.15g}%"
            elif unit["percent"]:
                literal += "%"
            elif size > 1:
                literal = f"{abs(number.value) * size:.15g}"
        found.append((start, end, literal))
    return found
