"""A query's tree, to the text that the parser reads back as the same tree."""

from finreason.rules.queries.tree import (
    COMPARISONS,
    NEGATIVE,
    NEGATIVE_PRECEDENCE,
    PRECEDENCE,
    Call,
    Constant,
    Infix,
    Name,
    Query,
    Text,
)


def query_text(query: Query, least: int = 0) -> str:
    """In brackets, if it binds less tightly than `least`."""
    match query:
        case Constant(text) | Name(text):
            return text
        case Text(words):
            return '"' + words.replace("\\", "\\\\").replace('"', '\\"') + '"'
        case Infix(symbol, left, right):
            level, (on_left, on_right) = PRECEDENCE[symbol], side_precedences(symbol)
            text = f"{query_text(left, on_left)} {symbol} {query_text(right, on_right)}"
        case Call(function, (argument,)) if function == NEGATIVE:
            level, text = NEGATIVE_PRECEDENCE, f"-{query_text(argument, NEGATIVE_PRECEDENCE)}"
        case Call(function, arguments):
            return f"{function}({', '.join(query_text(own) for own in arguments)})"
    return f"({text})" if level < least else text


def side_precedences(symbol: str) -> tuple[int, int]:
    """How tightly each side must bind, to stand without brackets."""
    level = PRECEDENCE[symbol]
    if symbol == "^":
        return level + 1, NEGATIVE_PRECEDENCE
    return level + (symbol in COMPARISONS), level + 1
