"""Questions that lean on earlier ones: `and the year before?`, `what is the difference?`.

Each reading edits or combines the queries of the conversation so far.
"""

import re
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product

from finreason.ask.reading.conversation import (
    Conversation,
    bare_query,
    figure_of,
    in_period,
    period_of,
)
from finreason.ask.reading.layout import Layout, cues_of, display_of
from finreason.ask.reading.moments import LAST_YEAR, as_period
from finreason.ask.reading.parsing import Parse, QuestionParser, Unused
from finreason.ask.reading.tagging import TextSpan
from finreason.ask.reading.terms import Labels, Terms, bare, key_of, names_of
from finreason.ask.reading.times import PREVIOUS_YEAR, Time, completed
from finreason.ask.reading.words import NUMBER, PLAIN, TIME, Word
from finreason.models.tagger.tagger import OTHER, USED
from finreason.rules.finance.wording import Words
from finreason.rules.queries.tree import Call, Infix, Name, Query, Text, call, nodes_of, rewritten

_RESULTS = "change difference increase decrease decline variation sum ratio product result quotient"
_FIGURES = "value amount number figure balance one total price"
_OF_THE_TALK = frozenset(
    f"""{_RESULTS} {_FIGURES} that this these those it them they then so now same both two three
    value year period time net original initial specifically term throughout during between again
    about respective previous relation relationship multiple times""".split()
)
_NOUNS = "|".join(f"{_RESULTS} {_FIGURES}".split())
_REFERENCE = re.compile(
    rf"\b(?:(?:that|this|the)(?: same| net)?(?: (?P<year>\d{{4}}))? (?P<noun>{_NOUNS})\b"
    r"(?! (?:of|in|for) (?!the year|\d|percent|relation))"
    r"|(?:that|this|(?<!did )(?<!does )(?<!has )(?<!had )it)\b"
    r"(?! (?:same|year|period|time|date|is|was|are|were|of|the|ha[sd])\b))",
    re.IGNORECASE,
)
_REFERS_TO_A_CHANGE = re.compile(
    rf"\b(?:that|this)\b(?: (?:{'|'.join(_RESULTS.split())})\b| over| divided)"
)
_POINTS_BACK = re.compile(r"^(?:that|this|these|those) (?:same )?(?=\w)", re.IGNORECASE)
_A_FIGURE = re.compile(rf"\b(?:{'|'.join(_FIGURES.split())})\b", re.IGNORECASE)
_MAY_NARROW = ("net", "price", "original", "initial", "product", "term", "previous")
_NO_NAME = 0.4  # how often a word must be background
_ELLIPTICAL = re.compile(
    r"^\W*(?:(?:ok|okay|so|now)\W+)?(?:and|what about|how about|(?:the )?same)\b", re.IGNORECASE
)
_MOVES = "change rise fall difference growth more less yearly"
_SHARES = "percent share makes_up ratio over"
_OPERATES = frozenset(f"{_MOVES} {_SHARES} sum plus average minus times".split())
_ON_ITS_OWN = -3.0  # for a reading that takes nothing from the conversation, where another does


def follow_up_parses(
    text: str,
    words: Sequence[Word],
    parser: QuestionParser,
    labels: Labels,
    alone: list[Parse],
    earlier: Sequence[Query],
) -> list[Parse]:
    """`alone` are the question's parses without the conversation."""
    talk = Conversation([bare_query(own) for own in earlier])
    found = _with_references(text, words, parser, labels, talk)
    is_of_a_change = talk.has_just_moved and _REFERS_TO_A_CHANGE.search(text)
    if not _names_anything(words, parser, talk.words if is_of_a_change else frozenset()):
        nameless = _of_earlier_answers(text, words, parser, talk)
        return nameless if is_of_a_change and nameless else nameless + found
    penalty = _ON_ITS_OWN if found else 0
    for parse in alone:
        edits = list(_edits(parse, talk, parser.terms, bool(_ELLIPTICAL.match(text))))
        found += [
            parse._replace(
                query=query,
                log_probability=parse.log_probability + chance + penalty,
                is_follow_up=query != parse.query,
            )
            for query, chance in edits
        ]
    return [_without_talk(own) for own in found]


def _is_of_the_talk(word: Word) -> bool:
    return word.text.lower() in _OF_THE_TALK or word.text.lower().removesuffix("s") in _OF_THE_TALK


def _without_talk(parse: Parse) -> Parse:
    """`Net` may be idle in `the net change`, but not before a name."""

    def counts(unused: Unused) -> bool:
        operates = unused.word.cues & _OPERATES - {"sum"}
        narrows = unused.is_beside and unused.word.text.lower() in _MAY_NARROW
        return bool(operates or narrows) or not _is_of_the_talk(unused.word)

    return parse._replace(unused=tuple(filter(counts, parse.unused)))


def _names_anything(words: Sequence[Word], parser: QuestionParser, said: Words) -> bool:
    """But for the words that were `said` already. `Margin` and `turnover` are cues, and names."""
    plain = (own for own in words if own.kind == PLAIN and own.text[0].isalpha())
    return any(
        (not own.cues or own.cues == {"ratio"})
        and not (_is_of_the_talk(own) or key_of(own.text) <= said)
        and (bool(own.cues) or parser.background_of(own.text) < _NO_NAME)
        for own in plain
    )


def _of_earlier_answers(
    text: str, words: Sequence[Word], parser: QuestionParser, talk: Conversation
) -> list[Parse]:
    """For a question with no name of its own."""
    if any(own.kind == NUMBER and not _is_of_the_talk(own) for own in words):
        return []
    times = [own.meaning for own in words if not own.text.lower().startswith("this")]
    said = completed([own for time in times if isinstance(time, Time) for own in time.periods])
    periods = [PREVIOUS_YEAR] if said == [LAST_YEAR] else list(map(as_period, said))
    cues, display = cues_of(words), display_of(words)
    if display.kind == "percent":
        cues |= {"percent"}
    if periods and "against" in cues and _REFERS_TO_A_CHANGE.search(text):
        cues |= {"over"}
    options = list(_operations(cues, periods, talk, text))
    if not periods and cues.isdisjoint(_OPERATES) and any(own is not None for own in display):
        options.append(("", talk.turns[-1], ""))
    layout = Layout(text, words, "".join(USED if own.kind == TIME else OTHER for own in words))
    parses = []
    for place, (operation, query, explained) in enumerate(options):
        unused = parser.unused(layout, frozenset(explained.split()), {})
        new = tuple(own for own in unused if own.word.cues or key_of(own.word.text) - talk.words)
        operations = (operation,) if operation else ()
        parses.append(Parse(query, place * _ON_ITS_OWN, new, operations, is_follow_up=True))
    return list(map(_without_talk, parses))


def _operations(
    cues: frozenset[str], periods: list[str], talk: Conversation, text: str
) -> Iterator[tuple[str, Query, str]]:
    """Each with its name and the cues that it answers to, the likeliest first."""
    last, moves = talk.turns[-1], not cues.isdisjoint(_MOVES.split())
    movement = talk.movement(periods)
    if "average" in cues and len(listed := talk.listed(periods)) > 1:
        yield "mean", call("mean", *listed), "average sum"
    elif cues & {"growth", "percent"} and movement and (moves or talk.has_just_moved):
        yield "growth", _as_growth(movement), f"{_MOVES} {_SHARES}"
    elif not cues.isdisjoint(_SHARES.split()) and not (moves and not talk.has_just_moved):
        yield from _shares(periods, talk, movement)
    elif moves and movement:
        is_fall = "fall" in cues and "rise" not in cues
        yield "change", call("negative", movement) if is_fall else movement, _MOVES
    elif cues & {"sum", "plus"} and len(listed := talk.listed(periods, "plus" in cues)) > 1:
        yield "add", reduce(lambda a, b: Infix("+", a, b), listed), "sum plus"
    elif len(periods) == 1:
        is_the_figure = _A_FIGURE.search(text) or not _ELLIPTICAL.match(text)
        yield "", in_period(talk.subject if is_the_figure else last, periods[0], talk.period), "sum"


def _shares(
    periods: list[str], talk: Conversation, movement: Query | None
) -> Iterator[tuple[str, Query, str]]:
    last, figure = talk.turns[-1], figure_of(talk.turns[-1])
    if talk.has_just_moved and movement:
        yield "growth", _as_growth(movement), f"{_MOVES} {_SHARES}"
    elif isinstance(figure, Infix) and figure.symbol == "/" and not periods:
        yield "divide", last, _SHARES
    elif len(pair := talk.listed(periods, is_open=True)[-2:]) == 2:
        yield "divide", Infix("/", *pair), f"{_SHARES} sum"
        yield "divide", Infix("/", *pair[::-1]), f"{_SHARES} sum"


def _as_growth(movement: Query) -> Query:
    if isinstance(movement, Infix):
        return call("percent", Infix("/", movement, movement.right))
    assert isinstance(movement, Call)
    if movement.function == "change":
        return Call("growth", movement.arguments)
    return Call(movement.function, (_as_growth(movement.arguments[0]), *movement.arguments[1:]))


def _with_references(
    text: str,
    words: Sequence[Word],
    parser: QuestionParser,
    labels: Labels,
    talk: Conversation,
) -> list[Parse]:
    """`That divided by revenue`: each reference is a name, which stands for an earlier query."""
    matches = [
        own
        for own in _REFERENCE.finditer(text)
        if own["noun"] or _stands_alone(words, own.end(), parser)
    ]
    if not matches:
        return []
    spans: list[TextSpan] = [own.span() for own in matches]
    found = []
    for parse in parser.parses(text, words, labels, spans)[:4]:
        if not any(isinstance(own, Infix) for own in nodes_of(parse.query)):
            continue
        options = [
            talk.referred_to(own["noun"] or "", own["year"], own["noun"] in _RESULTS.split())
            for own in matches
        ]
        for place, chosen in enumerate(
            own for own in product(*options) if len(set(own)) == len(own)
        ):
            meanings: dict[Query, Query] = {
                Text(own[0].removeprefix("the ")): query
                for own, query in zip(matches, chosen, strict=True)
            }
            query = _resolved(_in_earlier_words(parse.query, talk), meanings, talk)
            if talk.period and not period_of(parse.query):
                query = call("at", query, talk.period)
            found.append(
                _without_talk(
                    parse._replace(
                        query=query,
                        log_probability=parse.log_probability - 2.5 * place,
                        is_follow_up=True,
                    )
                )
            )
            if place:
                break
    return found


def _stands_alone(words: Sequence[Word], end: int, parser: QuestionParser) -> bool:
    """In `that revenue`, `that` is no figure."""
    after = next((own for own in words if own.start >= end), None)
    if after is None or after.kind == TIME:
        return after is None
    return (
        after.kind != PLAIN
        or bool(after.cues)
        or not after.text[0].isalpha()
        or parser.background_of(after.text) > 0.5
    )


def _resolved(query: Query, meanings: dict[Query, Query], talk: Conversation) -> Query:
    match query:
        case Call("at", (Text() as name, Text(period))) if name in meanings:
            return in_period(talk.subject, period, talk.period)
        case Call("at", (Infix(symbol, left, right), Text() as period)) if (
            left in meanings and right in meanings
        ):
            return Infix(symbol, meanings[left], in_period(talk.subject, period.words, talk.period))
    if isinstance(query, Infix):
        return Infix(
            query.symbol,
            _resolved(query.left, meanings, talk),
            _resolved(query.right, meanings, talk),
        )
    if isinstance(query, Call):
        return Call(
            query.function, tuple(_resolved(own, meanings, talk) for own in query.arguments)
        )
    return meanings.get(query, query)


def _in_earlier_words(query: Query, talk: Conversation) -> Query:
    """`That balance`, after `the balance of the allowance`, is the same figure."""
    names = set(names_of(query))

    def recalled(node: Query) -> Query:
        if (
            not isinstance(node, Text)
            or node.words not in names
            or _REFERENCE.fullmatch(node.words)
        ):
            return node
        name = _POINTS_BACK.sub("", node.words)
        return talk.called(name, is_pointed_at=name != node.words) or Text(name)

    return rewritten(query, recalled)


def _edits(
    parse: Parse, talk: Conversation, terms: Terms, is_elliptical: bool
) -> Iterator[tuple[Query, float]]:
    """A question with names of its own: in the conversation's period, or in its last query."""
    query, period = parse.query, period_of(parse.query)
    is_dated = period or any(
        (isinstance(own, Call) and own.function in ("at", "years", "periods"))
        or (
            isinstance(own, Call)
            and own.function in ("change", "growth", "cagr")
            and len(own.arguments) > 1
        )
        for own in nodes_of(query)
    )
    if is_elliptical and isinstance(name := figure_of(query), Text) and not talk.called(name.words):
        edited = [
            (in_period(own, period, talk.period) if period else own, chance)
            for own, chance in _replaced(talk.turns[-1], name.words, terms)
        ]
        yield from edited
        if edited:
            yield (
                (query if is_dated or not talk.period else call("at", query, talk.period)),
                _ON_ITS_OWN,
            )
            return
    for chance, own in enumerate(dict.fromkeys([_in_earlier_words(query, talk), query])):
        if is_dated or not talk.period:
            yield own, -2.0 * chance
        else:
            yield call("at", own, talk.period), -2.0 * chance
            yield own, -2.0 * chance + _ON_ITS_OWN


def _replaced(last: Query, name: str, terms: Terms) -> Iterator[tuple[Query, float]]:
    """The last query, about another figure or about another part of the same one."""
    figures = Conversation([last]).figures
    if len(figures) != 1 and not (figures and terms.known(name) is None):
        return
    old = figures[0]
    head, part = _head_and_part(old, terms)

    def swapped(new: Query) -> Query:
        return _swapped(last, old, new)

    if terms.known(name):
        part = "" if Name(terms.known(name) or "") == head else part
        yield from [(swapped(call("of", Text(name), part)), 0.0)] if part else []
        yield swapped(Text(name)), _ON_ITS_OWN if part else 0.0
    elif terms.split(name) or not bare(name) or not key_of(name):
        yield swapped(Text(name)), 0.0
    else:
        yield swapped(call("of", head, bare(name))), 0.0
        yield swapped(Text(name)), -1.0


def _head_and_part(figure: Query, terms: Terms) -> tuple[Query, str]:
    match figure:
        case Call("of", (head, Text(part))):
            return head, part
        case Text(words) if not terms.known(words) and (split := terms.split(words)):
            return Name(split[0]), split[1]
    return figure, ""


def _swapped(query: Query, old: Query, new: Query) -> Query:
    if query == old:
        return new
    if isinstance(query, Infix):
        return Infix(query.symbol, _swapped(query.left, old, new), _swapped(query.right, old, new))
    if isinstance(query, Call):
        return Call(query.function, tuple(_swapped(own, old, new) for own in query.arguments))
    return query
