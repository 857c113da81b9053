"""Finds the terms that a question defines for itself: `CCC = DIO + DSO - DPO. DIO is ...`."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from finreason.ask.reading.layout import cues_of
from finreason.ask.reading.parsing import QuestionParser
from finreason.ask.reading.tagging import TextSpan
from finreason.ask.reading.terms import Terms, key_of, without_basis
from finreason.ask.reading.words import PLAIN, TIME, Word
from finreason.rules.queries.tree import Name, nodes_of

_TERM = (
    r"(?:(?:the|our|its|a|an) )?\"?(?!(?:what|which|that|this|it|how|there|here|and|i|we)\b)"
    r"(?P<term>(?:(?!(?:is|are|and|as|where|with|that|which|let)\b)[\w&/'-]+\b ?){1,5}?)\"?"
    r"(?: \((?P<short>[A-Z&]{2,7})\))? ?(?:here )?"
)
_STATED = re.compile(
    rf"(?:\b(?:define|take|treat|build|calculate|compute|let|count)s? {_TERM}"
    r"(?:as|to be|to mean|be|equal|using|=)"
    rf"|(?:\b(?:\w+ ){{0,2}}definition of |^|(?<=[.?;:,] )|\b(?:and|where|with|if|that) )"
    rf"{_TERM.replace('?P<', '?P<other_')}"
    r"(?:=|(?:is|are|should be|can be) (?:defined|calculated|computed|measured|taken) as"
    r"|(?:defined|calculated|computed) as|equals?|means|being|is|are))"
    r"(?![\w-])(?: simply| just| here)?:? ?",
    re.IGNORECASE,
)
_DEFINED = (
    r"(?:(?:which|that) (?:is|are|we|i) )?(?:here )?"
    r"(?:defined?|calculated?|computed?|measured?|taken?|worked out)(?: here)? (?:as|by|to be)"
)
_APPOSED = re.compile(
    rf"\"?(?:(?:[,:]| [-\u2013\u2014])? \(?(?:(?P<surely>{_DEFINED}|i\.e\.,?|meaning"
    r"|(?:by )?which (?:is|equals|means|(?:i|we) mean)|that is,?|namely)"
    r"|using the formula|(?P<perhaps>using|taking|counting|by dividing|dividing))(?!\w)"
    r"|:| =| \(| [\u2013\u2014])"
    r"(?: simply| just)?:? ?",
    re.IGNORECASE,
)
# A sentence that gives the formula of what the one before it asked for.
_CONTINUED = re.compile(
    r"(?<=[.?] )(?:(?:(?:it|that|this)(?:'s| is| means| equals| should be)(?: simply| just)?"
    r"(?: (?:defined|calculated|computed|measured) (?:as|by))?"
    r"|(?:(?:please|we|i) )?(?:define|calculate|compute|measure|take|treat)"
    r" (?:it|this|that) (?:as|to be)"
    r"|by (?:that|this),? (?:i|we) mean|(?:use )?(?:the |this |our )?(?:formula|definition)(?: is)?"
    r"|(?P<perhaps>use|take))(?!\w):? ?|"
    r"(?P<command>(?=(?:divide|subtract|add) (?!by|back)|[^.]* numerator\b[^.]* denominator\b)))",
    re.IGNORECASE,
)
_LEANS_ON_THE_TERM = re.compile(
    r"\b(?:it|that|this|the result)\b(?! (?:same )?year)", re.IGNORECASE
)
_ENDS_A_FORMULA = re.compile(
    r";|,? (?:and |so |then )?(?:what|how|give|tell|round|show)\b"
    r"|, and (?:average|i|we|he|she|they)\b",
    re.IGNORECASE,
)
_ARITHMETIC = frozenset({"plus", "minus", "over", "times", "without", "sum", "share", "percent"})
_DIVIDE = frozenset({"over", "share", "percent", "per", "ratio", "against", "minus", "times"})
_MEASURES = frozenset(
    """ratio margin rate turnover cover coverage yield days intensity multiple
    multiplier""".split()  # noqa: SIM905
)
_OVER = re.compile(r"(?<!compared)(?<!attributable) (?:over|to) (?!the year|FY|fiscal|one|two)\D")
OPERATORS = frozenset({"plus", "minus", "over", "times"})
_ALTERS = re.compile(
    r"(?:(?:tangible|common|net|gross|adjusted|unadjusted|simple|core|underlying|cash|total) )+"
)
_LONGEST_TERM = 6


class Definition(NamedTuple):
    names: tuple[str, ...]
    term: TextSpan
    start: int  # of all the words that give it
    formula: TextSpan
    is_sure: bool = True  # else it may adjust the term, as `EBITDA, counting rent` does


def words_within(words: Sequence[Word], span: TextSpan) -> list[Word]:
    return [own for own in words if span[0] <= own.start < span[1]]


def _begun(text: str, words: Sequence[Word], parser: QuestionParser) -> list[Definition]:
    """Wherever a definition may begin. Each formula runs to the end of the text."""
    begun = []
    for match in _CONTINUED.finditer(text):
        if term := _term_asked(text, words, match.start(), parser):
            is_sure = not match["perhaps"] and match["command"] is None
            begun += [_following(text, match, term, is_sure)] * (
                is_sure or not _STATED.match(text, match.start())
            )
    for match in _STATED.finditer(text):
        if any(own.start <= match.start() < own.formula[0] for own in begun):
            continue
        group = "term" if match["term"] else "other_term"
        names = tuple(
            own.strip() for own in (match[group], match["short"] or match["other_short"]) if own
        )
        if all(
            own.kind != TIME for own in words_within(words, match.span(group))
        ) or parser.terms.known(names[0]):
            begun.append(
                Definition(names, match.span(group), match.start(), (match.end(), len(text)))
            )
    for match in _APPOSED.finditer(text):
        is_stated = any(own.start <= match.start() < own.formula[0] for own in begun)
        term = _term_before(text, words, match.start(), parser, bool(match["surely"]))
        if term and not is_stated:
            begun.append(_following(text, match, term, not match["perhaps"]))
    return begun


def find_definitions(text: str, words: Sequence[Word], parser: QuestionParser) -> list[Definition]:
    """Those whose formula has some arithmetic in it."""
    found: list[Definition] = []
    for own in sorted(_begun(text, words, parser), key=lambda each: -each.start):
        start, limit = own.formula[0], min(found[0].start, found[0].term[0]) if found else len(text)
        formula = (
            start,
            _end_of_formula(
                text, words_within(words, (start, limit)), text[own.start : start].count("(")
            ),
        )
        # An amount that is worked out `using` two others is their sum.
        ours = parser.terms.measures.get(parser.terms.known(on_usual_basis(own.names[0])) or "")
        is_sum = ours and ours.unit == "money" and "using" in text[own.start : start]
        cues = cues_of(words_within(words, formula))
        if not own.is_sure and not _may_define(
            text, own.names[0], words_within(words, formula), parser
        ):
            continue
        if _OVER.search(text, *formula) and _is_a_ratio(own.names[0], parser.terms):
            cues |= {"over"}
        is_arithmetic = cues & _ARITHMETIC or (is_sum and "and" in cues)
        if ours and ours.unit in ("%", "times") and cues.isdisjoint(_DIVIDE):
            continue
        if is_arithmetic and _has_operands(text, words_within(words, formula), parser):
            found.insert(0, own._replace(formula=formula))
    return found


def _has_operands(text: str, formula: Sequence[Word], parser: QuestionParser) -> bool:
    """`Stock pay is a cost to be deducted` has a word for arithmetic, and is no formula."""
    if any(
        own.text in "/*+-\u00d7\u00f7\u2212" and text[own.end : own.end + 1] == " "
        for own in formula
    ):
        return True
    names = parser.names(text, formula, ())
    is_parted = any(own.cues & OPERATORS for own in formula[1:-1])
    return len(names) > 1 or (bool(names) and is_parted)


def _following(text: str, match: re.Match[str], term: TextSpan, is_sure: bool) -> Definition:
    formula = match.end(), len(text)
    if joined := re.search(
        r"(?:\w+-)+$|\b(?:pre|post)-\w+ (?:net )?$", text[: term[0]]
    ):  # `capex-to-cash ratio`
        term = joined.start(), term[1]
    return Definition((text[slice(*term)],), term, match.start(), formula, is_sure)


def _is_a_ratio(name: str, terms: Terms) -> bool:
    ours = terms.measures.get(terms.known(on_usual_basis(name)) or "")
    return ours.unit != "money" if ours else name.split()[-1].lower() in _MEASURES


def _may_define(text: str, name: str, formula: Sequence[Word], parser: QuestionParser) -> bool:
    """A ratio's formula divides one figure by another. An amount's has one of our own inputs."""
    said, terms = text[formula[0].start : formula[-1].end] if formula else "", parser.terms
    if _LEANS_ON_THE_TERM.search(said) or not said or len(parser.names(text, formula, ())) < 2:
        return False
    ours = terms.measures.get(terms.known(on_usual_basis(name)) or "")
    if _is_a_ratio(name, terms):
        return "over" in cues_of(formula) or " over " in said
    named = {Name(terms.known(own) or "") for _, own in runs_of(text, formula)}
    return bool(ours and named.intersection(nodes_of(ours.formula)))


def _term_asked(
    text: str, words: Sequence[Word], end: int, parser: QuestionParser
) -> TextSpan | None:
    """The one measure that the sentence before names."""
    before = [own for own in words if own.end <= end]
    sentence = [own for own in before if own.sentence == before[-1].sentence]
    found: list[TextSpan] = []
    for span, name in runs_of(text, sentence):
        if parser.terms.known(name) in parser.terms.measures and not overlaps(span, found):
            found.append(span)
    heads = [own for own in sentence if own.text.lower() in _MEASURES]
    if len(heads) == 1 and not any(a <= heads[0].start < b for a, b in found):
        return _term_before(text, words, heads[0].end, parser, False)
    return found[0] if len({parser.terms.known(text[slice(*own)]) for own in found}) == 1 else None


def _end_of_formula(text: str, words: Sequence[Word], opened: int) -> int:
    depth = 0
    for word in words:
        depth += (word.text == "(") - (word.text == ")")
        is_over = word.sentence != words[0].sentence or (opened and depth < 0)
        is_last_mark = (
            word.text in ".?" and text[word.end : word.end + 1] in ("", " ") and word is words[-1]
        )
        if is_over or is_last_mark or _ENDS_A_FORMULA.match(text, word.start):
            return word.start
    return words[-1].end if words else 0


def _term_before(
    text: str, words: Sequence[Word], end: int, parser: QuestionParser, is_sure: bool
) -> TextSpan | None:
    """A term that we know, one that ends like a measure's name, or any in quotation marks.

    Any name will do where it `is_sure` that a definition follows.
    """
    if text[end : end + 1] == '"' and (start := text.rfind('"', 0, end)) >= 0:
        return start + 1, end
    before = [own for own in words if own.end <= end]
    while before and (
        before[-1].kind != PLAIN or not key_of(before[-1].text) or before[-1].text == "as"
    ):
        if before.pop().cues & OPERATORS:  # a bracket in a formula
            return None
    before = [*takewhile(lambda own: not own.cues & OPERATORS and own.text != "by", before[::-1])]
    before = before[:_LONGEST_TERM][::-1]
    spans = [(own.start, before[-1].end) for own in before if key_of(own.text)]
    known = next((own for own in spans if parser.terms.known(text[slice(*own)])), None)
    named = [
        *takewhile(
            lambda own: own.kind == PLAIN and parser.background_of(own.text) < 0.5, before[-2::-1]
        )
    ]
    if not before or not (is_sure or before[-1].text.lower() in _MEASURES):
        return known
    whole = [before[-1], *named][-1].start, before[-1].end
    # `Tangible equity ratio` is no kind of the equity ratio, but `Europe margin` is of the margin.
    return whole if not known or _ALTERS.fullmatch(text[whole[0] : known[0]]) else known


def runs_of(text: str, words: Sequence[Word]) -> Iterator[tuple[TextSpan, str]]:
    says = [own for own in words if key_of(own.text)]
    for size in range(_LONGEST_TERM, 0, -1):
        for first, last in zip(says, says[size - 1 :], strict=False):
            if first.sentence == last.sentence:
                yield (first.start, last.end), text[first.start : last.end]


def on_usual_basis(name: str) -> str:
    """Without words that only name the usual basis."""
    bases, rest = without_basis(name)
    return name if bases else rest


def overlaps(span: TextSpan, others: Sequence[TextSpan]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
