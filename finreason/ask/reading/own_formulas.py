"""A question with definitions. Each formula is read by itself, and so is the rest."""

from collections.abc import Sequence
from itertools import dropwhile, groupby, islice, pairwise, product

from finreason.ask.reading.definitions import (
    OPERATORS,
    Definition,
    find_definitions,
    on_usual_basis,
    overlaps,
    runs_of,
    words_within,
)
from finreason.ask.reading.layout import FUNCTION_WORDS, SKIPPED, cues_of
from finreason.ask.reading.parsing import Parse, QuestionParser, Unused
from finreason.ask.reading.tagging import TextSpan
from finreason.ask.reading.terms import Labels, Terms, joined_spelling, key_of
from finreason.ask.reading.times import Time, completed
from finreason.ask.reading.words import PLAIN, TIME, Word
from finreason.rules.queries.tree import Call, Name, Query, Text, call, nodes_of, rewritten

DEFINED = "own formula"
_BEFORE_A_NAME = frozenset({"the", "its", "average", "mean", "of", "change", "in", "ending"})
_MOST_DEFINITIONS = 6
_BESIDE_ITS_FORMULA, _FOR_UNKNOWN_NAMES = -2.0, -0.7
_LEAD_ON = frozenset({"that", "then", "all", "where", "which", "using", "same"}) | FUNCTION_WORDS


def with_definitions(
    text: str, words: Sequence[Word], parser: QuestionParser, labels: Labels, plain: list[Parse]
) -> list[Parse]:
    """`plain` are the parses that know of no definition. A term is no figure beside its formula."""
    definitions = find_definitions(text, words, parser)
    if not 0 < len(definitions) <= _MOST_DEFINITIONS:
        return plain
    if not (defined := _defined_parses(text, words, definitions, parser, labels)):
        return plain
    keys = [key_of(name) for own in definitions for name in own.names]
    formulas = " ".join(text[slice(*own.formula)] for own in definitions)

    def weighed(parse: Parse) -> Parse:
        names = (own.words for own in nodes_of(parse.query) if isinstance(own, Text))
        others = (key_of(own) for own in names if own not in formulas)
        is_used = any(key <= own for own in others for key in keys)
        chance = parse.log_probability + is_used * _BESIDE_ITS_FORMULA
        return parse._replace(log_probability=chance)

    return [*defined, *map(weighed, plain)]


def _defined_parses(
    text: str,
    words: Sequence[Word],
    definitions: Sequence[Definition],
    parser: QuestionParser,
    labels: Labels,
) -> list[Parse]:
    terms = parser.terms
    formulas = [words_within(words, own.formula) for own in definitions]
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
            sorted([*rest, *words_within(words, asked.term)], key=lambda own: own.start),
            [asked.term],
        )
    last = {_identity(text[slice(*own)], terms): own for own in mentions}.values()
    repeats = [word for own in mentions if own not in last for word in words_within(rest, own)]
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


def _identity(name: str, terms: Terms) -> object:
    return terms.known(name) or terms.known(on_usual_basis(name)) or key_of(name)


def _mentions(
    text: str, words: Sequence[Word], definitions: Sequence[Definition], terms: Terms
) -> list[TextSpan]:
    """Where these words name a defined term, but for within the name of another."""
    defined = {_identity(name, terms) for own in definitions for name in own.names}
    taken: list[TextSpan] = []
    found = []
    for (start, end), name in runs_of(text, words):
        is_defined = _identity(name, terms) in defined
        if (is_defined or terms.known(name)) and not overlaps((start, end), taken):
            taken.append((start, end))
            found += [(start, end)] * is_defined
    return sorted(found)


def _uses_one(
    text: str, words: Sequence[Word], definitions: Sequence[Definition], terms: Terms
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
    names: list[TextSpan],
) -> list[Parse]:
    """A formula's periods only repeat the question's, unless they tell its figures apart."""
    if len(_periods(words)) > 1 and cues_of(words).isdisjoint({"average", "change", "rise"}):
        return parser.parses(text, words, labels, names)[:2]
    dates = [own for own in words if own.kind == TIME and _periods([own])]
    skipped = tuple(Unused(own._replace(kind=SKIPPED), 0, True, False) for own in dates)
    words = [own for own in words if own not in dates]
    operands = [own for own in _operands(words) if not overlaps(own, names)]
    known = [own for own in operands if _is_a_name(text[slice(*own)], parser.terms, labels)]
    parses = parser.parses(text, words, labels, [*names, *known])[:2]
    plain = [own for own in operands if own in known or _is_plain(words_within(words, own))]
    if plain != known:
        others = parser.parses(text, words, labels, [*names, *plain])[:1]
        parses += [
            own._replace(log_probability=own.log_probability + _FOR_UNKNOWN_NAMES)
            for own in others
            if all(own.query != each.query for each in parses)
        ]
    return [own._replace(unused=own.unused + skipped) for own in parses]


def _is_plain(words: Sequence[Word]) -> bool:
    """Nothing in it could part two names."""
    return all(
        own.text == "by" or (own.text.islower() and not own.cues and own.text not in _LEAD_ON)
        for own in words
    )


def _is_a_name(name: str, terms: Terms, labels: Labels) -> bool:
    return bool(terms.known(name)) or (len(key_of(name)) > 1 and joined_spelling(name) in labels)


def _operands(words: Sequence[Word]) -> list[TextSpan]:
    """What stands between a formula's operators."""

    def parts(word: Word) -> bool:
        is_hyphen = word.text == "-" and not word.cues
        return (
            bool(word.cues & OPERATORS or word.text in ("(", ")", "[", "]", "over"))
            and not is_hyphen
        )

    runs = ([*run] for is_operator, run in groupby(words, parts) if not is_operator)
    said = ([own for own in run if own.kind == PLAIN and own.text[0].isalnum()] for run in runs)
    said = ([*dropwhile(lambda own: own.text.lower() in _BEFORE_A_NAME, run)] for run in said)
    is_one_row = any(a.text == "," and b.text in ("less", "net") for a, b in pairwise(words))
    return [(own[0].start, own[-1].end) for own in said if own and not is_one_row]


def _combined(
    parses: Sequence[Parse], definitions: Sequence[Definition], terms: Terms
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
        misfit=sum(own.misfit for own in parses),
    )
