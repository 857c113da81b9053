"""The query that two parts of a question make, when an operation joins them."""

from collections.abc import Iterator, Sequence

from finreason.ask.reading.words import Word
from finreason.rules.queries.tree import (
    COMPARISONS,
    Call,
    Constant,
    Infix,
    Query,
    Text,
    call,
    children,
    nodes_of,
)

MEAN = "mean"
EITHER = "list"  # of things to choose between, or to give side by side


def is_figure(query: Query) -> bool:
    """Not a comparison, a list or a bare number."""
    if isinstance(query, Infix):
        return query.symbol not in COMPARISONS
    return not isinstance(query, Constant) and not is_either(query)


def is_either(query: Query) -> bool:
    return isinstance(query, Call) and query.function == EITHER


def right_sides(
    symbol: str, left: Query, right: Query, between: Sequence[Word]
) -> Iterator[tuple[Query, tuple[str, ...]]]:
    """In `Retail's margin less that of Wholesale`, the right side has the left one's figure."""
    yield right, ()
    if (
        symbol not in ("of", "*")
        and isinstance(left, Call)
        and left.function == "of"
        and isinstance(right, Text)
    ):
        head, part = left.arguments
        is_said = any(own.text in ("that", "those") for own in between)
        capitals = [own.words[0].isupper() for own in (head, part, right) if isinstance(own, Text)]
        features = f"echo {symbol} {capitals}", f"echo {capitals}", *["that of"] * is_said
        yield call("of", head, right), features


def combined(symbol: str, left: Query, right: Query) -> Query | None:
    if symbol == "of":
        return _narrowed(left, right)
    if symbol == EITHER:
        items = (*(children(left) if is_either(left) else (left,)), right)
        return Call(EITHER, items) if all(map(is_figure, items)) else None
    if symbol == MEAN:
        return call(MEAN, left, right) if is_figure(left) and is_figure(right) else None
    are_values = all(is_figure(own) or isinstance(own, Constant) for own in (left, right))
    return Infix(symbol, left, right) if are_values else None


def _narrowed(head: Query, part: Query) -> Query | None:
    """`Revenue of Marine plus Rail` is the revenue of each."""
    if not is_figure(head):
        return None
    if isinstance(part, Text):
        return call("of", head, part)
    is_spread = isinstance(part, Infix) or (
        isinstance(part, Call) and part.function in ("at", MEAN, EITHER)
    )
    if (
        not is_spread
        or not is_figure(head)
        or any(isinstance(own, Constant) for own in nodes_of(part))
    ):
        return None
    if isinstance(part, Call) and part.function == "at":
        inner = _narrowed(head, part.arguments[0])
        return inner and Call("at", (inner, part.arguments[1]))
    sides = [_narrowed(head, own) for own in children(part)]
    found = tuple(own for own in sides if own is not None)
    if len(found) < len(sides):
        return None
    if isinstance(part, Call):
        return Call(part.function, found)
    return Infix(part.symbol, *found) if isinstance(part, Infix) else None


def as_set(query: Query) -> Query:
    """Parts of one figure are named by the part alone."""
    items = children(query)
    heads = {_without_part(own) for own in items}
    if len({head for head, _ in heads}) == 1 and all(part for _, part in heads):
        return call(
            "by", next(iter(heads))[0], call("among", *(_without_part(own)[1] for own in items))
        )
    return query


def _without_part(query: Query) -> tuple[Query, str]:
    match query:
        case Call("of", (head, Text(part))):
            return head, part
        case Call(function, (inner, *rest)):
            head, part = _without_part(inner)
            return Call(function, (head, *rest)), part
    return query, ""
