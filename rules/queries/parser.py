"""A query's text, to its tree."""

import re
from typing import NamedTuple, NoReturn

from finreason.rules.queries.tree import (
    COMPARISONS,
    MAX_CHARACTERS,
    MAX_DEPTH,
    NEGATIVE,
    NEGATIVE_PRECEDENCE,
    PRECEDENCE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    QueryError,
    Text,
    check_size,
)

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_TOKEN = re.compile(
    rf"""
      (?P<space>\s+|\#.*)
    | (?P<number>(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][-+]?[0-9]{{1,2}})?%?)
    | (?P<symbol>[<>]=?|\*\*|[-+*/^(),\u00d7\u00f7\u2212]|or\b)
    | (?P<name>[^\W\d]\w*)
    | (?P<text>"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\[\s\S])*')
    | (?P<stray>.)
    """,
    re.VERBOSE,
)
_SPELLINGS = {"**": "^", "\u00d7": "*", "\u00f7": "/", "\u2212": "-"}


class _Token(NamedTuple):
    kind: str
    text: str
    start: int


def parse_query(text: str) -> Query:
    """Raises QueryError. Whether the query makes sense is for the checker to say."""
    if len(text) > MAX_CHARACTERS:
        raise QueryError(f"A query may have at most {MAX_CHARACTERS:,} characters.")
    query = _Parser(text).whole()
    check_size(query)
    return query


class _Parser:
    def __init__(self, text: str) -> None:
        found = (own for own in _TOKEN.finditer(text) if own.lastgroup != "space")
        tokens = [
            _Token(str(own.lastgroup), _SPELLINGS.get(own[0], own[0]), own.start()) for own in found
        ]
        self._tokens = [_Token("end", "", len(text)), *reversed(tokens)]

    def whole(self) -> Query:
        query = self._expression(0, 0)
        if self._tokens[-1].kind != "end":
            self._fail("an operator. Put a name or a period of several words in quotation marks")
        return query

    def _expression(self, least: int, depth: int) -> Query:
        if depth > 2 * MAX_DEPTH:  # a level of the tree may have brackets too
            raise QueryError(f"A query may be nested at most {MAX_DEPTH} deep.")
        left = self._operand(depth)
        while PRECEDENCE.get(self._tokens[-1].text, -1) >= least:
            symbol = self._tokens.pop().text
            tighter = NEGATIVE_PRECEDENCE if symbol == "^" else PRECEDENCE[symbol] + 1
            left = Infix(symbol, left, self._expression(tighter, depth + 1))
            if symbol in COMPARISONS and self._tokens[-1].text in COMPARISONS:
                self._fail("no second comparison")
        return left

    def _operand(self, depth: int) -> Query:
        if self._takes("-"):
            return Call(NEGATIVE, (self._expression(NEGATIVE_PRECEDENCE, depth + 1),))
        if self._takes("("):
            inner = self._expression(0, depth + 1)
            return inner if self._takes(")") else self._fail("a closing bracket")
        if self._tokens[-1].kind not in ("number", "name", "text"):
            self._fail("a number, a name, or words between quotation marks")
        kind, text, _ = self._tokens.pop()
        if kind == "number":
            return Constant(text.replace("_", ""))
        if kind == "text":
            return Text(re.sub(r"\\([\s\S])", r"\1", text[1:-1]))
        return Call(text, self._arguments(depth)) if self._takes("(") else Name(text)

    def _arguments(self, depth: int) -> tuple[Query, ...]:
        arguments = []
        while not self._takes(")"):
            arguments.append(self._expression(0, depth + 1))
            if not self._takes(",") and self._tokens[-1].text != ")":
                self._fail("a comma or a closing bracket. Put several words in quotation marks")
        return tuple(arguments)

    def _takes(self, symbol: str) -> bool:
        if is_next := self._tokens[-1].text == symbol:
            self._tokens.pop()
        return is_next

    def _fail(self, expected: str) -> NoReturn:
        token = self._tokens[-1]
        found = f"has {token.text[:30]!r} at character {token.start + 1}" if token.text else "ends"
        raise QueryError(f"The query {found}, where it needs {expected}.")
