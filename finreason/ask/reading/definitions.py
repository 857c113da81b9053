"""Terms that a question defines for itself and then uses: `CCC = DIO + DSO - DPO. DIO is ...`.

Each formula is read by itself, and so is the question without them.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, islice, pairwise, product, takewhile
from typing import NamedTuple

from finreason.ask.reading.layout import SKIPPED, cues_of
from finreason.ask.reading.parsing import Parse, QuestionParser, Unused
from finreason.ask.reading.tagging import Span
from finreason.ask.reading.terms import Labels, Terms, joined_spelling, key_of, without_basis
from finreason.ask.reading.times import Time, completed
from finreason.ask.reading.words import PLAIN, TIME, Word
from finreason.rules.queries.tree import Call, Name, Query, Text, call, nodes_of, rewritten

DEFINED = "own formula"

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
    r"|using(?: the formula)?|(?P<perhaps>taking|counting|by dividing|dividing))(?!\w)"
    r"|:| =| \(| [\u2013\u2014])"
    r":? ?",
    re.IGNORECASE,
)
# A sentence that gives the formula of what the one before it asked for.
_CONTINUED = re.compile(
    r"(?<=[.?] )(?:(?:(?:it|that|this)(?:'s| is| means| equals| should be)(?: simply| just)?"
    r"(?: (?:defined|calculated|computed|measured) (?:as|by))?"
    r"|(?:(?:please|we|i) )?(?:define|calculate|compute|measure|take|treat)"
    r" (?:it|this|that) (?:as|to be)"
    r"|by (?:that|this),? (?:i|we) mean|(?:use )?(?:the |this |our )?(?:formula|definition)(?: is)?"
    r"|(?P<perhaps>use|take))(?!\w):? ?|(?P<command>(?=(?:divide|subtract|add) (?!by|back))))",
    re.IGNORECASE,
)
_LEANS_ON_THE_TERM = re.compile(
    r"\b(?:it|that|this|the result)\b(?! (?:same )?year)", re.IGNORECASE
)
_ENDS_A_FORMULA = re.compile(
    r";|,? (?:and |so |then )?(?:what|how|give|tell|round|show)\b", re.IGNORECASE
)
_ARITHMETIC = frozenset({"plus", "minus", "over", "times", "without", "sum", "share", "percent"})
_MEASURES = frozenset(
    """ratio margin rate turnover cover coverage yield days intensity multiple
    multiplier""".split()  # noqa: SIM905
)
_OVER = re.compile(r"(?<!compared)(?<!attributable) (?:over|to) (?!the year|FY|fiscal|one|two)\D")
_OPERATORS = frozenset({"plus", "minus", "over", "times"})
_BEFORE_A_NAME = frozenset({"the", "its", "average", "mean", "of", "change", "in", "ending"})
_ALTERS = re.compile(
    r"(?:(?:tangible|common|net|gross|adjusted|unadjusted|simple|core|underlying|cash|total) )+"
)
_LONGEST_TERM = 6
_MOST_DEFINITIONS = 6
_BESIDE_ITS_FORMULA = -2.0


class _Definition(NamedTuple):
    names: tuple[str, ...]
    term: Span
    start: int  # of all the words that give it
    formula: Span
    is_sure: bool = True  # else it may adjust the term, as `EBITDA, counting rent` does


def with_definitions(
    text: str, words: Sequence[Word], parser: QuestionParser, labels: Labels, plain: list[Parse]
) -> list[Parse]:
    """`plain` are the parses that know of no definition. A term is no figure beside its formula."""
    definitions = _definitions(text, words, parser)
    if not 0 < len(definitions) <= _MOST_DEFINITIONS:
        return plain
    if not (defined := _defined_parses(text, words, definitions, parser, labels)):
        return plain
    keys = [key_of(name) for own in definitions for name in own.names]

    def weighed(parse: Parse) -> Parse:
        names = (own.words for own in nodes_of(parse.query) if isinstance(own, Text))
        is_used = any(key <= key_of(name) for name in names for key in keys)
        chance = parse.log_probability + is_used * _BESIDE_ITS_FORMULA
        return parse._replace(log_probability=min(chance, defined[0].log_probability))

    return [*defined, *map(weighed, plain)]


def _defined_parses(
    text: str,
    words: Sequence[Word],
    definitions: Sequence[_Definition],
    parser: QuestionParser,
    labels: Labels,
) -> list[Parse]:
    terms = parser.terms
    formulas = [_within(words, own.formula) for own in definitions]
    rest = [
        own
        for own in words
        if not any(each.start <= own.start < each.formula[1] for each in definitions)
    ]
    mentions = _mentions(text, rest, definitions, terms)
    if not mentions and not _uses_one(text, rest, definitions, terms):
        used = {
            text[slice(*span)].lower()
            for own in formulas
            for span in _mentions(text, own, definitions, terms)
        }
        asked = next(
            (own for own in definitions if not used & {name.lower() for name in own.names}),
            definitions[0],
        )
        rest, mentions = (
            sorted([*rest, *_within(words, asked.term)], key=lambda own: own.start),
            [asked.term],
        )
    last = {_identity(text[slice(*own)], terms): own for own in mentions}.values()
    repeats = [word for own in mentions if own not in last for word in _within(rest, own)]
    rest = [own for own in rest if own not in repeats]
    options = [parser.parses(text, rest, labels, [*last])[:3]]
    for definition, formula in zip(definitions, formulas, strict=True):
        others = [own for own in definitions if own is not definition]
        options.append(
            _formula_parses(text, formula, parser, labels, _mentions(text, formula, others, terms))
        )
    chosen = sorted(
        islice(product(*options), 200), key=lambda own: -sum(each.log_probability for each in own)
    )
    periods = _periods([own for formula in formulas for own in formula])
    is_dated = any(own.kind == TIME for own in rest)
    found = (_combined(own, definitions, terms) for own in chosen[:4])
    return [
        own
        if is_dated or not periods
        else own._replace(query=call("at", own.query, max(periods, key=lambda each: each[-4:])))
        for own in found
        if own
    ]


def _within(words: Sequence[Word], span: Span) -> list[Word]:
    return [own for own in words if span[0] <= own.start < span[1]]


def _definitions(text: str, words: Sequence[Word], parser: QuestionParser) -> list[_Definition]:
    """Those whose formula has some arithmetic in it."""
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
        if all(own.kind != TIME for own in _within(words, match.span(group))) or parser.terms.known(
            names[0]
        ):
            begun.append(
                _Definition(names, match.span(group), match.start(), (match.end(), len(text)))
            )
    for match in _APPOSED.finditer(text):
        is_stated = any(own.start <= match.start() < own.formula[0] for own in begun)
        term = _term_before(text, words, match.start(), parser, bool(match["surely"]))
        if term and not is_stated:
            begun.append(_following(text, match, term, not match["perhaps"]))
    found: list[_Definition] = []
    for own in sorted(begun, key=lambda each: -each.start):
        start, limit = own.formula[0], min(found[0].start, found[0].term[0]) if found else len(text)
        formula = (
            start,
            _end_of_formula(
                text, _within(words, (start, limit)), text[own.start : start].count("(")
            ),
        )
        # An amount that is worked out `using` two others is their sum.
        ours = parser.terms.measures.get(parser.terms.known(_usual(own.names[0])) or "")
        is_sum = ours and ours.unit == "money" and "using" in text[own.start : start]
        cues = cues_of(_within(words, formula))
        if not own.is_sure and not _may_define(text, own.names[0], _within(words, formula), parser):
            continue
        if _OVER.search(text, *formula) and _is_a_ratio(own.names[0], parser.terms):
            cues |= {"over"}
        is_arithmetic = cues & _ARITHMETIC or (is_sum and "and" in cues)
        if is_arithmetic and _has_operands(text, _within(words, formula), parser):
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
    is_parted = any(own.cues & _OPERATORS for own in formula[1:-1])
    return len(names) > 1 or (bool(names) and is_parted)


def _following(text: str, match: re.Match[str], term: Span, is_sure: bool) -> _Definition:
    formula = match.end(), len(text)
    return _Definition((text[slice(*term)],), term, match.start(), formula, is_sure)


def _is_a_ratio(name: str, terms: Terms) -> bool:
    ours = terms.measures.get(terms.known(_usual(name)) or "")
    return ours.unit != "money" if ours else name.split()[-1].lower() in _MEASURES


def _may_define(text: str, name: str, formula: Sequence[Word], parser: QuestionParser) -> bool:
    """A ratio's formula divides one figure by another. An amount's has one of our own inputs."""
    said, terms = text[formula[0].start : formula[-1].end] if formula else "", parser.terms
    if _LEANS_ON_THE_TERM.search(said) or not said or len(parser.names(text, formula, ())) < 2:
        return False
    ours = terms.measures.get(terms.known(_usual(name)) or "")
    if _is_a_ratio(name, terms):
        return "over" in cues_of(formula) or " over " in said
    named = {Name(terms.known(own) or "") for _, own in runs_of(text, formula)}
    return bool(ours and named.intersection(nodes_of(ours.formula)))


def _term_asked(text: str, words: Sequence[Word], end: int, parser: QuestionParser) -> Span | None:
    """The one measure that the sentence before names."""
    before = [own for own in words if own.end <= end]
    sentence = [own for own in before if own.sentence == before[-1].sentence]
    found: list[Span] = []
    for span, name in runs_of(text, sentence):
        if parser.terms.known(name) in parser.terms.measures and not _overlaps(span, found):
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
) -> Span | None:
    """A term that we know, one that ends like a measure's name, or any in quotation marks.

    Any name will do where it `is_sure` that a definition follows.
    """
    if text[end : end + 1] == '"' and (start := text.rfind('"', 0, end)) >= 0:
        return start + 1, end
    before = [own for own in words if own.end <= end]
    while before and (
        before[-1].kind != PLAIN or not key_of(before[-1].text) or before[-1].text == "as"
    ):
        if before.pop().cues & _OPERATORS:  # a bracket in a formula
            return None
    before = [*takewhile(lambda own: not own.cues & _OPERATORS and own.text != "by", before[::-1])]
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


def runs_of(text: str, words: Sequence[Word]) -> Iterator[tuple[Span, str]]:
    says = [own for own in words if key_of(own.text)]
    for size in range(_LONGEST_TERM, 0, -1):
        for first, last in zip(says, says[size - 1 :], strict=False):
            if first.sentence == last.sentence:
                yield (first.start, last.end), text[first.start : last.end]


def _usual(name: str) -> str:
    """Without words that only name the usual basis."""
    bases, rest = without_basis(name)
    return name if bases else rest


def _identity(name: str, terms: Terms) -> object:
    return terms.known(name) or terms.known(_usual(name)) or key_of(name)


def _mentions(
    text: str, words: Sequence[Word], definitions: Sequence[_Definition], terms: Terms
) -> list[Span]:
    """Where these words name a defined term, but for within the name of another."""
    defined = {_identity(name, terms) for own in definitions for name in own.names}
    taken: list[Span] = []
    found = []
    for (start, end), name in runs_of(text, words):
        is_defined = _identity(name, terms) in defined
        if (is_defined or terms.known(name)) and not _overlaps((start, end), taken):
            taken.append((start, end))
            found += [(start, end)] * is_defined
    return sorted(found)


def _uses_one(
    text: str, words: Sequence[Word], definitions: Sequence[_Definition], terms: Terms
) -> bool:
    """As `EBITDA margin` uses a definition of EBITDA."""
    defined = {Name(str(_identity(name, terms))) for own in definitions for name in own.names}
    measures = (terms.measures.get(terms.known(name) or "") for _, name in runs_of(text, words))
    return any(
        own.names and not defined.isdisjoint(nodes_of(own.formula)) for own in measures if own
    )


def _periods(words: Sequence[Word]) -> list[str]:
    said = [own for word in words if isinstance(word.meaning, Time) for own in word.meaning.periods]
    return completed([own for own in said if not isinstance(own, str)])


def _formula_parses(
    text: str,
    words: Sequence[Word],
    parser: QuestionParser,
    labels: Labels,
    names: list[Span],
) -> list[Parse]:
    """A formula's periods only repeat the question's, unless they tell its figures apart."""
    if len(_periods(words)) > 1 and cues_of(words).isdisjoint({"average", "change", "rise"}):
        return parser.parses(text, words, labels, names)[:2]
    dates = [own for own in words if own.kind == TIME and _periods([own])]
    skipped = tuple(Unused(own._replace(kind=SKIPPED), 0, True, False) for own in dates)
    words = [own for own in words if own not in dates]
    known = [
        own for own in _operands(text, words, parser.terms, labels) if not _overlaps(own, names)
    ]
    parses = parser.parses(text, words, labels, [*names, *known])
    return [own._replace(unused=own.unused + skipped) for own in parses[:2]]


def _operands(text: str, words: Sequence[Word], terms: Terms, labels: Labels) -> list[Span]:
    """What stands between a formula's operators is a name, if it is a term or a row's label."""

    def is_name(run: Sequence[Word]) -> bool:
        name = text[run[0].start : run[-1].end]
        return bool(terms.known(name)) or (
            len(key_of(name)) > 1 and joined_spelling(name) in labels
        )

    def parts(word: Word) -> bool:
        is_hyphen = word.text == "-" and not word.cues
        return bool(word.cues & _OPERATORS or word.text in "()[]") and not is_hyphen

    runs = ([*run] for is_operator, run in groupby(words, parts) if not is_operator)
    said = ([own for own in run if own.kind == PLAIN and own.text[0].isalnum()] for run in runs)
    said = ([*dropwhile(lambda own: own.text.lower() in _BEFORE_A_NAME, run)] for run in said)
    is_one_row = any(a.text == "," and b.text in ("less", "net") for a, b in pairwise(words))
    return [(own[0].start, own[-1].end) for own in said if own and is_name(own) and not is_one_row]


def _overlaps(span: Span, others: Sequence[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)


def _combined(
    parses: Sequence[Parse], definitions: Sequence[_Definition], terms: Terms
) -> Parse | None:
    """None unless every definition is used."""
    places = {
        _identity(name, terms): n for n, own in enumerate(definitions, 1) for name in own.names
    }
    used = set()

    def expanded(query: Query, within: tuple[int, ...]) -> Query:
        def replaced(node: Query) -> Query:
            if not isinstance(node, Text | Name):
                return node
            identity = node.name if isinstance(node, Name) else _identity(node.words, terms)
            if (place := places.get(identity)) and place not in within:
                used.add(place)
                formula = expanded(parses[place].query, (*within, place))
            elif (
                (ours := terms.measures.get(str(identity)))
                and ours.names
                and isinstance(node, Text)
            ):
                if (formula := expanded(ours.formula, within)) == ours.formula:
                    return node
            else:
                return node
            is_rate = (ours := terms.measures.get(str(identity))) and ours.unit == "%"
            return Call("percent", (formula,)) if is_rate else formula

        return rewritten(query, replaced)

    query = expanded(parses[0].query, ())
    if len(used) < len(definitions):
        return None
    return Parse(
        query,
        sum(own.log_probability for own in parses),
        tuple(word for own in parses for word in own.unused),
        tuple(name for own in parses[::-1] for name in own.operations),
        DEFINED,
    )
