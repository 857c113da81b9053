"""A query as a tree. functions.py says what each call takes."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from finreason.core.errors import InputError

MAX_CHARACTERS = 4_000
MAX_DEPTH = 100
MAX_NODES = 1_000

COMPARISONS = (">", ">=", "<", "<=")
PRECEDENCE = {"or": 0, **dict.fromkeys(COMPARISONS, 1), "+": 2, "-": 2, "*": 3, "/": 3, "^": 5}
NEGATIVE = "negative"  # the function that a leading minus stands for
NEGATIVE_PRECEDENCE = 4


class QueryError(InputError):
    """A query cannot be read, or makes no sense whatever the filing."""


@dataclass(frozen=True, slots=True)
class Constant:
    literal: str  # without a sign: `365`, `5%`, `2e9`


@dataclass(frozen=True, slots=True)
class Name:
    """A concept, a measure, or the `days` or `months` in the period."""

    name: str


@dataclass(frozen=True, slots=True)
class Text:
    """Where a figure is expected, a name for the finder. Elsewhere a period, a part or a basis."""

    words: str


@dataclass(frozen=True, slots=True)
class Infix:
    symbol: str
    left: "Query"
    right: "Query"


@dataclass(frozen=True, slots=True)
class Call:
    function: str
    arguments: tuple["Query", ...] = ()


Query = Constant | Name | Text | Infix | Call


def call(function: str, *arguments: Query | str | int) -> Call:
    """`call("at", Name("revenue"), "FY2024")`."""
    return Call(function, tuple(map(_node, arguments)))


def _node(argument: Query | str | int) -> Query:
    if isinstance(argument, str):
        return Text(argument)
    return Constant(str(argument)) if isinstance(argument, int) else argument


def children(query: Query) -> tuple[Query, ...]:
    if isinstance(query, Infix):
        return query.left, query.right
    return query.arguments if isinstance(query, Call) else ()


def nodes_of(query: Query) -> Iterator[Query]:
    """Each node before its children, from left to right."""
    waiting = [query]
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(children(node))


def rewritten(query: Query, rewrite: Callable[[Query], Query]) -> Query:
    """The tree with each node rewritten, children first."""
    inner = tuple(rewritten(child, rewrite) for child in children(query))
    if isinstance(query, Infix):
        return rewrite(Infix(query.symbol, *inner))
    return rewrite(Call(query.function, inner) if isinstance(query, Call) else query)


def check_size(query: Query) -> None:
    level, count = [query], 0
    for _ in range(MAX_DEPTH):
        if (count := count + len(level)) > MAX_NODES:
            raise QueryError(f"A query may have at most {MAX_NODES:,} parts.")
        if not (level := [child for node in level for child in children(node)]):
            return
    raise QueryError(f"A query may be nested at most {MAX_DEPTH} deep.")
