"""Cuts a question into items: things to measure, periods, numbers, and the words between."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from finreason.ask.fact_index import FactIndex
from finreason.core.numbers import DIGITS
from finreason.core.periods import MONTH_NAMES, Period, find_periods
from finreason.core.units import SCALE_FACTORS, SCALES
from finreason.rules.finance.concepts import Concept, concepts, concepts_by_name
from finreason.rules.finance.measures import Measure, Term
from finreason.rules.finance.wording import Words, word_of, words_in_order, words_of

_SCALE = "|".join(filter(None, SCALE_FACTORS))
_TOKEN = re.compile(
    rf"""
      (?P<form>\b(?:form\s)?(?:10-?[KQ]|20-?F|8-?K)\b)
    | (?P<number>(?<![\w.])[$£€]?(?P<digits>{DIGITS})
        (?:\s?(?P<suffix>%|(?:percent|bn|{_SCALE})\b))?(?![\w-]*[a-wyz]))
    | (?P<word>[AD]/[RPE]\b | (?:[a-z]\.){{2,}}
        | \w+(?:(?:&|\.(?=com)|(?<=\bnon)-|(?<=\bpre)-|(?<=\be)-)\w+)*
      )(?P<owner>'s\b|(?<=s)')?
    | [.?!;](?=[\s"]|$) | [,:()=+*/%\u00d7\u00f7\u2212\u2014\[\]] | (?<=[\s)])[-\u2013](?=[\s(])
    """,
    re.VERBOSE | re.IGNORECASE,
)
_MARKS = str.maketrans("\u00d7\u00f7\u2212\u2013\u2014[]", "*/--:()")
_LONGEST_NAME = 14
_NEVER_INSIDE = frozenset(
    """plus minus divided over than times was were is are did does as what how between versus vs
    against ( ) / = + * ? . ; : - %""".split()  # noqa: SIM905
)
_NEVER_FIRST = {"change", "increase", "decrease", "growth", "percent", "to", "less", "difference"}
_BEFORE_A_NAME = re.compile(r"\b(?:did|does|has|for|at) $")
_NO_NAMES = frozenset(
    """i it that what here there let how year quarter company group firm today one the total fiscal
    consolidated""".split()  # noqa: SIM905
) | frozenset(MONTH_NAMES)
_A_KIND = re.compile(r"net|gross|(?:non-?)?current|long|short|less|at cost|.*\band\b")
_GOES_ON = "costs? of (?:sales|revenue|goods)|net of (?!tax)"
_LOOSE = frozenset({"net", "expense", "balance", "amount", "figure", "line", "cash"})


@dataclass(frozen=True)
class Item:
    kind: Literal["thing", "period", "number", "word", "unknown", "mark"]
    text: str  # in lower case
    printed: str = ""
    term: Term | None = None
    period: Period | None = None
    is_name: bool = False  # capitalised, where no sentence starts


@cache
def plain_words() -> frozenset[str]:
    """Words that name nothing in a filing. Any other, beside a measure, narrows it."""
    return frozenset(Path(__file__).with_name("plain_words.txt").read_text("utf-8").split())


class Vocabulary:
    """What a question can name: concepts, measures and the filing's own lines."""

    def __init__(self, measures: Mapping[str, Measure], book: FactIndex) -> None:
        self.is_label, self.is_segment, self.company = book.is_label, book.is_segment, book.company
        self.is_sold = book.is_sold
        self._measures = {_idiom(name): own.name for own in measures.values() for name in own.names}
        self._ratios = {  # where the word `ratio` may be said or not
            idiom[:-1] if len(idiom) > 2 and idiom[-1] == "ratio" else idiom: name
            for idiom, name in self._measures.items()
        }

    def term(self, text: str) -> Term | None:
        ordered = tuple(word for word in words_in_order(text) if word not in self.company)
        words = frozenset(ordered)
        if not words:
            return None
        idiom, tokens = _idiom(text), re.findall(r"[\w&]+", text.lower())
        is_plain = all(own in plain_words() for own in tokens)
        # `Spend` is not total expenses, nor `share` stocks.
        concept = _named().get(text.lower()) or (None if is_plain else _named().get(words))
        name = self._measures.get(idiom) or (concept and concept.name)
        name = name or self._ratios.get(idiom[:-1] if idiom[-1:] == ("ratio",) else idiom)
        if is_plain and not name and not (text.istitle() and self.is_segment(words)):
            return None
        if name is None and ordered[0] not in _NEVER_FIRST and self.is_label(words):
            names = (key for key in _named() if isinstance(key, frozenset) and key < words)
            is_two = any(self.is_segment(words - key) for key in names)  # Freight, and revenue
            is_two = is_two or (text.lower().startswith("share of") and "income" not in words)
            return None if is_two else Term(text, None, words, words)
        name = name or _loosely_named(words)
        return Term(text, name, words) if name else None


@cache
def _named() -> dict[str | Words, Concept]:
    """By a name as it is written, and by its words. Only `consolidated` takes in the minority."""
    written = {name.lower(): own for own in reversed(concepts().values()) for name in own.names}
    parents = {words_of("net income"): concepts()["net_income"]}
    return dict([*concepts_by_name().items(), *parents.items(), *written.items()])


def _loosely_named(words: Words) -> str | None:
    """`Net PP&E` and `R&D spend`."""
    loose = words & _LOOSE
    concept = _named().get(words - loose) if len(loose) == 1 else None
    if concept is None:
        return None
    is_outlay = concept.sign == "cost" or concepts()[concept.name].statement == "cash flow"
    return concept.name if is_outlay or not loose & {"expense", "cash"} else None


def _idiom(text: str) -> tuple[str, ...]:
    """`Stock turnover` and `return on sales` are idioms, so their words stay as they are."""
    words = re.findall(r"[\w&]+", text.lower().replace("pre-", "pre"))
    return tuple(word.removesuffix("s") for word in words if word not in ("the", "total"))


def read_items(question: str, vocabulary: Vocabulary) -> list[Item]:
    items = list(_tokens(question.replace("\u2019", "'"), vocabulary.company))
    found, place = [], 0
    while place < len(items):
        length, term = _longest_name(items[place : place + _LONGEST_NAME], vocabulary)
        first = items[place]
        found.append(replace(first, kind="thing", text="thing", term=term) if term else first)
        place += length
    return found


def _longest_name(items: list[Item], vocabulary: Vocabulary) -> tuple[int, Term | None]:
    run: list[Item] = []
    for item in items:
        divides = item.text == "by" and not (run and run[-1].text.endswith(("ed", "held")))
        if item.kind in ("period", "number") or item.text in _NEVER_INSIDE or divides:
            break
        run.append(item)
    if not run or not word_of(run[0].text) or run[0].text in ("less", "add", ",", "spend", "spent"):
        return 1, None
    for length in range(len(run), 0, -1):
        last = run[length - 1]
        after = " ".join(item.text for item in items[length - 1 : length + 2])
        is_cut = last.text in ("to", "less") or re.match(_GOES_ON, after)
        if last.kind != "mark" and word_of(last.text) and not is_cut:
            text = " ".join(item.printed for item in run[:length]).replace(" ,", ",")
            if (term := vocabulary.term(text)) and not _joins_two(run[:length], text, term):
                return length, term
    return 1, None


def _joins_two(run: list[Item], text: str, term: Term) -> bool:
    """Words are matched as a set, so `income less income tax` would pass for `income tax`."""
    is_list = any(item.text in ("and", ",", "less", "to", "of", "from") for item in run)
    repeats = [word for word in words_in_order(text) if word != "cash"]
    concept = concepts().get(term.name or "")
    if concept and text.lower() in concept.names:
        return False
    if concept and " and " in text and not _is_a_list(concept, term.words):
        return True
    head, comma, tail = text.lower().partition(", ")
    if not concept and comma and head in _named() and not _A_KIND.match(tail):
        return True
    halves = text.lower().split(" and ")
    if not concept and len(halves) == 2 and all(own in _named() for own in halves):
        return len({_named()[own].statement for own in halves}) > 1
    subtracts = any(item.text == "less" for item in run) and "current" not in repeats
    return subtracts or (is_list and len(repeats) > len(set(repeats)) and term.name is not None)


def _is_a_list(concept: Concept, words: Words) -> bool:
    alike = [name for name in concept.names if words_of(name) - _LOOSE == words - _LOOSE]
    return not alike or any(" and " in name or "&" in name for name in alike)


def _tokens(question: str, company: Words) -> Iterator[Item]:
    periods: dict[tuple[int, int], list[Period]] = {}
    for period in find_periods(question):
        periods.setdefault(period.span, []).append(period)
    spans, starts_sentence, until = sorted(periods), True, 0
    for match in _TOKEN.finditer(question):
        while spans and spans[0][0] < match.end():
            span = spans.pop(0)
            yield from (Item("period", "period", period=own) for own in periods[span])
            until = max(until, span[1])
        if match.start() < until or match["form"]:
            starts_sentence = False
            continue
        if match["number"]:
            yield _number(match)
        elif word := match["word"]:
            is_subject = match["owner"] or _BEFORE_A_NAME.search(question[: match.start()][-8:])
            may_be_name = not starts_sentence or bool(match["owner"])
            yield _word(word, may_be_name, bool(is_subject), company)
        else:
            yield Item("mark", match[0].translate(_MARKS), match[0])
        starts_sentence = match[0] in ".?!:"


def _word(word: str, may_be_name: bool, is_subject: bool, company: Words) -> Item:
    lower = word.lower()
    if (own := words_of(word)) and own <= company and (word != lower or lower not in plain_words()):
        return Item("word", "its", word)
    is_plain = lower in plain_words() or not word_of(lower) or lower in ("i.e.", "e.g.")
    if is_subject and word.istitle() and lower not in _NO_NAMES:  # as Shell and Target are
        is_plain = False
    kind: Literal["word", "unknown"] = "word" if is_plain and word != "US" else "unknown"
    return Item(kind, lower, word, is_name=word == "US" or (may_be_name and word != lower))


def _number(match: re.Match[str]) -> Item:
    digits, suffix = match["digits"].replace(",", ""), (match["suffix"] or "").lower()
    if suffix in ("%", "percent"):
        return Item("number", f"{digits}%", match[0])
    scaled = float(digits) * SCALE_FACTORS[SCALES[suffix]] if suffix else None
    return Item("number", f"{scaled:.0f}" if scaled else digits, match[0])
