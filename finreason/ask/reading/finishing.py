"""What a question says of its whole query: on what basis, from where, and how to show it."""

import re
from collections.abc import Sequence

from finreason.ask.reading.arithmetic import A_PROFIT
from finreason.ask.reading.cues import cue_kinds
from finreason.ask.reading.display import Display
from finreason.ask.reading.parsing import Parse, Unused
from finreason.ask.reading.terms import Terms, bases_in
from finreason.ask.reading.times import LATEST
from finreason.rules.queries.checker import check
from finreason.rules.queries.describing import in_words
from finreason.rules.queries.tree import (
    Call,
    Constant,
    Infix,
    Name,
    Query,
    QueryError,
    Text,
    call,
    nodes_of,
    rewritten,
)

_STATEMENTS = {
    "cash flow": "cash flow statement",
    "balance": "balance sheet",
    "income": "income statement",
    "equity": "statement of equity",
}
# A note may print these in brackets, and a question about one asks for its size.
_GOES_OUT = re.compile(
    r"\b(?:wr[io]t\w+[- ](?:off|down)s?|charge[ds]?[- ]offs?|(?:re)?pa(?:y|id)|repurchased?"
    r"|b\w+ back|spen[dt]|forfeit(?:ed)?|cancel+ed|lapsed?|exercised|vest(?:ed)?|utili[sz]ed?"
    r"|refunds?|distribut\w+|hand(?:ed)? back|depreciation|capitali[sz]ed|allowance)\b"
    r"|^(?!.*\b(?:net|assets?|change)\b).*\b(?:liabilit(?:y|ies)|payables?|owed?)\b",
    re.IGNORECASE,
)
_IS_DEDUCTED = re.compile(
    r"\b(?:allowance|impairment|finance costs?|accumulated (?:dep|amort))", re.IGNORECASE
)
_PER = re.compile(
    r"\b(?:per(?! cent| the)|for (?:each|every)(?! of| year| quarter))\b", re.IGNORECASE
)
_A_MARGIN = re.compile(r"\bmargins?\b", re.IGNORECASE)
_ADJUSTS = {
    "+": re.compile(
        r"(?i)\b(?:cost|charge|expense|comp(?:ens|\b)|amorti|deprec|impair|restruct|loss|sbc"
        r"|write|severance|litigation|research|marketing|advertising|administrative|[rds]g?&[ad]\b"
        r"|(?<!pre-)tax(?:es)?$|interest$)"
    ),
    "-": re.compile(r"(?i)\b(?:gain|benefit|credit(?! loss))s?\b"),
}
_LEAVES_OUT = re.compile(
    r"(?i)\b(?:exclu\w+|ex|without|before|ignoring|not (?:counting|including)"
    r"|(?:strip\w*|leav\w+|back\w*) out)\b"
)
_SUBTRACTS = re.compile(r"(?i)\u2212| - |\b(?:minus|less|subtract\w*|deduct\w*|net of|after)\b")
_DEFINES_ADJUSTED = re.compile(
    r"(?i)\b(?:define|measure|calculate|compute) (?:\w+-)?adjusted [\w -]{1,30} as\b"
    r"|\badjusted [\w -]{1,30},? (?:is )?(?:defined as|means|meaning)\b"
)
_ON_A_PROFIT = re.compile(r"(?i)\b(?:expense|cost|charge|tax on)")
_A_RATE = re.compile(r"(?i)\b(?:margin|rate|ratio|divided)\b")
_KEEP_A_COUNT = frozenset(
    {"of", "add", "subtract", "change", "fall", "opening", "sum", "mean", "average"}
)
_KEEP_A_RATE = frozenset({"of", "opening", "mean", "average", "parts", "series"})


def finished(
    text: str, parse: Parse, query: Query, display: Display, currency: str, terms: Terms
) -> tuple[Query, tuple[Unused, ...]]:
    """The query as it is to be run, and the words that even so it does not use. Raises QueryError.

    `query` is the parse's with its names made out. `currency` is the filing's own.
    """
    for own in nodes_of(query):
        _check_sense(own, terms)
    if _LEAVES_OUT.search(text) and not _SUBTRACTS.search(text):
        if any(_is_profit_and_cost(own, terms) for own in nodes_of(query)):
            parse = parse._replace(unused=_without(parse.unused, "without"))
        query = rewritten(query, lambda node: _cost_added_back(node, terms))
    query = rewritten(query, lambda node: _with_sizes(_within_margin(node, terms), terms))
    bases, unused = _bases(text, parse.unused)
    if _DEFINES_ADJUSTED.search(text) and {"add", "subtract", "add back"} & set(parse.operations):
        bases = [own for own in bases if own != "adjusted"]  # the formula does the adjusting
    bases += (
        [display.currency] if display.currency and currency and display.currency != currency else []
    )
    query = call("basis", query, *bases) if bases else query
    if display.statement:
        query = call("within", query, _STATEMENTS[display.statement])
    if _said(unused, "closing") and "average" not in parse.operations:
        query, unused = call("closing", query), _without(unused, "closing")
    shape = check(query, terms.measures).shape
    if shape not in ("figure", "list"):
        return query, _without(unused, "percent share count")
    if kind := _kind(parse, unused, display, text):
        query = call(kind, query)
        unused = _without(unused, "percent share" if kind == "percent" else "count")
    is_lookup = set(parse.operations) <= {"of"} and any(
        isinstance(own, Text) and _GOES_OUT.search(own.words) for own in nodes_of(query)
    )
    if shape == "figure" and (display.is_size or is_lookup):
        query = call("abs", query)
    if display.scale:
        query = call("scale", query, display.scale)
    return (query if display.places is None else call("round", query, display.places)), unused


def _is_profit_and_cost(node: Query, terms: Terms) -> bool:
    if not (isinstance(node, Infix) and node.symbol in ("+", "-")):
        return False
    profit = in_words(_addends(node.left)[0], terms.measures)
    items = [in_words(own, terms.measures) for own in _addends(node.right)]
    are_costs = all(_ADJUSTS["+"].search(own) and not _ADJUSTS["-"].search(own) for own in items)
    return are_costs and bool(A_PROFIT.search(profit)) and not _ON_A_PROFIT.search(profit)


def _cost_added_back(node: Query, terms: Terms) -> Query:
    """A profit without a cost is the larger."""
    if not (isinstance(node, Infix) and node.symbol == "-"):
        return node
    first, *_ = _addends(node.left)
    is_its_part = isinstance(node.right, Call) and node.right.arguments[:1] == (first,)
    if is_its_part and _A_RATE.search(in_words(first, terms.measures)):
        raise QueryError("A rate without a part is not that rate less the part's.")
    if not _is_profit_and_cost(node, terms):
        return node
    is_sized = isinstance(node.right, Call) and node.right.function == "abs"
    return Infix("+", node.left, node.right if is_sized else call("abs", node.right))


def _within_margin(node: Query, terms: Terms) -> Query:
    """A margin with a cost added back, or without a gain, is the margin of the adjusted profit."""
    if not isinstance(node, Infix) or node.symbol not in _ADJUSTS:
        return node
    orders = [(node.left, node.right), (node.right, node.left)][: 1 + (node.symbol == "+")]
    for margin, item in orders:
        measure = terms.measures.get(margin.name) if isinstance(margin, Name) else None
        said = in_words(item, terms.measures)
        if not measure or not _ADJUSTS[node.symbol].search(said) or _A_RATE.search(said):
            continue
        match measure.formula:
            case Infix("/", profit, Name("revenue") as sales) if "margin" in measure.name:
                return call("percent", Infix("/", Infix(node.symbol, profit, item), sales))
    return node


def _check_sense(node: Query, terms: Terms) -> None:
    if isinstance(node, Call) and node.function == "periods":
        said = [own.words for own in node.arguments if isinstance(own, Text)]
        if LATEST in said or (sum(map(str.isdigit, said)) > 1 and any(", " in own for own in said)):
            raise QueryError("A date among several years says when, and is not one of them.")
    if not isinstance(node, Infix):
        return
    named = [
        terms.known(own.words) or own if isinstance(own, Text) else getattr(own, "name", own)
        for own in _addends(node)
    ]
    if len(set(named)) < len(named):
        raise QueryError("A figure that is named twice is not counted twice.")
    first, *others = _addends(node.left)
    is_all_tax = node.symbol == "-" and node.right in (Text("tax"), Text("taxes"))
    if is_all_tax and not A_PROFIT.search(in_words(first, terms.measures)) and not others:
        raise QueryError("A figure net of tax is not that figure less all of the tax.")
    are_rates = (
        isinstance(own, Infix) or _A_RATE.search(in_words(own, terms.measures)) for own in others
    )
    if node.symbol == "/" and first == Constant("1") and others and not any(are_rates):
        raise QueryError("It is a ratio that is taken from one, and not its numerator.")


def _addends(query: Query) -> list[Query]:
    if isinstance(query, Infix) and query.symbol in ("+", "-"):
        return _addends(query.left) + _addends(query.right)
    return [query]


def _with_sizes(node: Query, terms: Terms) -> Query:
    """An allowance is a positive share of the loans that it is deducted from."""
    if not isinstance(node, Infix):
        return node
    sides = (
        call("abs", own)
        if isinstance(own, Text)
        and not terms.known(own.words)
        and (_GOES_OUT.search(own.words) or _IS_DEDUCTED.search(own.words))
        else own
        for own in (node.left, node.right)
    )
    return Infix(node.symbol, *sides)


def _bases(text: str, unused: Sequence[Unused]) -> tuple[list[str], tuple[Unused, ...]]:
    bases, left = [], list(unused)
    for value, start, end in bases_in(text):
        said = [own for own in unused if start <= own.word.start < end]
        if said and (said[0].is_near or value in ("guidance", "parent", "constant currency")):
            bases += [value] if value else []
            left = [own for own in left if own not in said]
    if "guidance" in bases:  # `the most that it expects`
        for kind, bound in (("top", "high"), ("bottom", "low")):
            if _said(left, kind):
                bases, left = [*bases, bound], list(_without(left, kind))
    return list(dict.fromkeys(bases)), tuple(left)


def _kind(parse: Parse, unused: Sequence[Unused], display: Display, text: str) -> str | None:
    operations = set(parse.operations)
    if display.kind in ("percent", "points"):
        return None if operations & {"growth", "cagr"} else "percent"
    if "parts as shares" in operations:
        return "percent"
    if "divide" in operations or "two periods /" in operations:
        is_rate = (
            (cue_kinds(text) & {"percent", "share", "makes_up"} or _is_a_margin(text, display))
            and not _PER.search(text)
            and "multiply" not in operations
            and not display.scale
        )
        return "percent" if is_rate and not display.kind else None
    if operations <= _KEEP_A_RATE and _said(unused, "percent share"):
        return "percent"
    if display.kind == "money":
        return "money"
    is_count = _said(unused, "count") and not display.scale and not display.kind
    return "number" if is_count and operations <= _KEEP_A_COUNT else None


def _is_a_margin(text: str, display: Display) -> bool:
    """One to a decimal place is 20.6%, and not 0.2."""
    return display.places is not None and bool(_A_MARGIN.search(text))


def _said(unused: Sequence[Unused], kinds: str) -> bool:
    return any(own.is_near and own.word.cues.intersection(kinds.split()) for own in unused)


def _without(unused: Sequence[Unused], kinds: str) -> tuple[Unused, ...]:
    return tuple(own for own in unused if own.word.cues.isdisjoint(kinds.split()))
