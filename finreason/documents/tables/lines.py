"""The rows of a table's body: whole labels, and the section that each stands in."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from finreason.core.periods import years_in
from finreason.core.units import NO_UNIT, Unit
from finreason.documents.blocks import Row, Span
from finreason.documents.labels import names_statement

_UNFINISHED = re.compile(r"(?: (?:of|and|to|for|the|in|on|by|with|a|at|from|before)|[,;])$", re.I)
_CARRIES_ON = re.compile(r"(?:OF|AND|IN|ENDED) ")
_FULL_LINE = 70  # characters
_NARROWEST_LABELS = 25
_LONG_LABEL = 45
_WORDS_IN_A_PERIOD = 8


@dataclass(slots=True)
class BodyLine:
    """A body row. One with no values opens a section."""

    label: str
    row: Row
    values: tuple[Span, ...] = ()
    unit: Unit = NO_UNIT
    section: str = ""
    indent: float = 0
    own_unit: Unit = NO_UNIT  # what its own label states, or its section's


_NO_LINE = BodyLine("", Row((), ""))


def whole_titles(rows: list[Row]) -> list[Row]:
    """Join a title that is set over several lines."""
    joined: list[Row] = []
    for row in rows:
        above = joined[-1] if joined and len(joined[-1].spans) == len(row.spans) == 1 else None
        if above and above.text.isupper() and _is_one_title(above.text, row.text):
            first = above.spans[0]
            joined[-1] = above.with_spans([first._replace(text=f"{first.text} {row.text}")])
        else:
            joined.append(row)
    return joined


def _is_one_title(upper: str, lower: str) -> bool:
    is_completed = names_statement(f"{upper} {lower}") and not names_statement(upper)
    return bool(is_completed or _UNFINISHED.search(upper) or _CARRIES_ON.match(lower))


def unwrapped(lines: list[BodyLine], is_laid_out: bool) -> list[BodyLine]:
    """Join labels that run over several lines, whichever of them the figures stand on."""
    # On a page, the labels that plainly wrap show how many characters a line has room for.
    wrapped = (a.label for a, b in pairwise(lines) if not a.values and b.label[:2].islower())
    room = max(map(len, wrapped), default=0) if is_laid_out else 0
    joined: list[BodyLine] = []
    for (before, line), below in zip(
        pairwise([_NO_LINE, *lines]), [*lines[1:], _NO_LINE], strict=False
    ):
        above = joined[-1] if joined else None
        is_open = above and not above.values
        if above and is_open and (_wraps(above.label, line.label) or _is_full(before, line, room)):
            joined[-1] = replace(line, label=f"{above.label} {line.label}", indent=above.indent)
        elif above and is_open and not line.label and _is_tail(above, below):
            joined[-1] = replace(line, label=above.label)
        elif above and _is_tail(above, line):
            joined[-1] = replace(above, label=f"{above.label} {line.label}")
        elif line.label or line.values:
            joined.append(line)
    return joined


def _wraps(upper: str, lower: str) -> bool:
    carries_on = (
        lower[:2].islower()
        or (_UNFINISHED.search(upper[-8:]) and not upper.endswith(" A"))
        or upper.count("(") > upper.count(")")
        or (len(upper) > _FULL_LINE and re.match(r"[\d$(]|\w+ \d", lower))
    )
    return bool(upper[:1].isupper() and not upper.endswith(":") and carries_on)


def _is_full(upper: BodyLine, lower: BodyLine, room: int) -> bool:
    """Whether the next word, though it has a capital, could not have stood on the line above."""
    text, word = upper.label, lower.label.partition(" ")[0]
    if not word or text.endswith((":", ")")) or text.isupper() or years_in(text):
        return False
    is_second_line = text[:1].islower()
    may_wrap = is_second_line or (len(text) > _LONG_LABEL and not lower.values)
    return may_wrap and _NARROWEST_LABELS <= room < len(text) + len(word) + 3


def _is_tail(above: BodyLine, line: BodyLine) -> bool:
    if line.values:
        return False
    is_rest = line.label[:1].islower() or line.label.count(")") > line.label.count("(")
    return is_rest and _wraps(above.label, line.label)


def placed_in_sections(lines: list[BodyLine]) -> list[BodyLine]:
    placed: list[BodyLine] = []
    period = section = ""
    margin = deepest = 0.0  # of the section's title, and of its rows
    for line in lines:
        if not line.values:
            placed.append(line)
            title = line.label.rstrip(": ")
            is_dated = years_in(title) and len(title.split()) <= _WORDS_IN_A_PERIOD
            period, section = (title, "") if is_dated else (period, title)
            margin = deepest = line.indent
            continue
        deepest = max(deepest, line.indent)
        if line.label and line.indent <= margin < deepest - 1 and not _is_total(line.label):
            section = ""
        label = line.label or _name_unlabelled(line, placed[-1] if placed else None)
        is_same = label == line.label and not (period or section)
        placed.append(
            line if is_same else replace(line, label=label, section=f"{period} {section}".strip())
        )
        if _is_total(label):
            section = ""
    return placed


def _is_total(label: str) -> bool:
    return label.lower().startswith("total")


def _name_unlabelled(line: BodyLine, above: BodyLine | None) -> str:
    if above is None or not above.values:
        return above.label if above else ""
    is_percent = [all("%" in own.text for own in row.values if own.text) for row in (line, above)]
    return f"{above.label} %" if is_percent == [True, False] else "Total"
