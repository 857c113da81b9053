"""Matches one statement's lines across filings, although labels change and lines come and go."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace

from finreason.ask.tables.printed import PrintedLine, PrintedStatement
from finreason.ask.tables.sums import TOTAL_CONCEPTS
from finreason.rules.finance.wording import words_of

_Key = Callable[[PrintedLine], list[Hashable]]


@dataclass(eq=False)
class StatementLine:
    """A line of the company's statement, with what each filing prints for it, the latest first."""

    printed: dict[PrintedStatement, PrintedLine] = field(default_factory=dict)

    @property
    def latest(self) -> PrintedLine:
        return next(iter(self.printed.values()))


def match_lines(statements: Sequence[PrintedStatement]) -> list[StatementLine]:
    """In the first statement's order. Another's own line follows the line that it follows there.

    Their subtotals must have been found. Signs are changed to those of the first statement.
    """
    totals = {line: total for own in statements for line, total in _totals_below(own).items()}
    merged: list[StatementLine] = []
    for statement in statements:
        matches: dict[PrintedLine, StatementLine] = {}
        for key in _keys(totals):
            _match_by(key, statement, merged, matches)
        place = 0
        for line in statement.lines:
            if line in matches:
                matches[line].printed[statement] = line
                place = merged.index(matches[line]) + 1
            else:
                merged.insert(place, StatementLine({statement: line}))
                place += 1
        _align_signs(statement, merged)
    return merged


def _keys(totals: dict[PrintedLine, str]) -> list[_Key]:
    """What shows two lines to be one, the surest first."""

    def words(line: PrintedLine) -> Hashable:
        return words_of(line.first.label), line.is_additive

    def section(line: PrintedLine) -> Hashable:
        return words_of(line.first.section.rpartition(" > ")[2])

    def figures(line: PrintedLine) -> list[Hashable]:
        shared = [(period, abs(cell.value)) for period, cell in line.cells.items() if cell.value]
        return [(totals[line], *own) for own in shared]

    return [
        lambda line: [(words(line), section(line), totals[line])],
        lambda line: [(line.first.tag, line.first.segment, totals[line])] * bool(line.first.tag),
        lambda line: [(words(line), totals[line])],
        figures,
        lambda line: [(words(line), section(line))],
        lambda line: [line.first.concept] * bool(line.first.concept and not line.first.segment),
    ]


def _match_by(
    key: _Key,
    statement: PrintedStatement,
    merged: Sequence[StatementLine],
    matches: dict[PrintedLine, StatementLine],
) -> None:
    """Lines that share a key are paired in order, if there are as many on each side."""
    known: dict[Hashable, dict[StatementLine, None]] = defaultdict(dict)
    taken = set(matches.values())
    for row in merged:
        for line in row.printed.values() if row not in taken else ():
            for own in key(line):
                known[own][row] = None
    new: dict[Hashable, list[PrintedLine]] = defaultdict(list)
    for line in statement.lines:
        for own in key(line) if line not in matches else ():
            new[own].append(line)
    for own, lines in new.items():
        if len(lines) == len(known[own]):
            for line, row in zip(lines, known[own], strict=True):
                if line not in matches and row not in taken:
                    matches[line] = row
                    taken.add(row)


def _totals_below(statement: PrintedStatement) -> dict[PrintedLine, str]:
    """`Other` is another line in each part of a statement. A part is known by what closes it."""
    below, totals = "", {}
    for line in reversed(statement.lines):
        concept = line.first.concept
        if statement.kind != "income" and concept in TOTAL_CONCEPTS and "income" not in concept:
            below = "equity" if concept.endswith("equity") else concept
        totals[line] = below
    return totals


def _align_signs(statement: PrintedStatement, merged: Sequence[StatementLine]) -> None:
    """A cost that one filing prints in brackets and the next without keeps one sign in its row."""
    rows = {line: row for row in merged for line in row.printed.values()}
    within = {part: (line, sign) for line in rows for part, sign in line.parts}

    def effects(line: PrintedLine) -> dict[StatementLine, int]:
        """Whether it raises or lowers each subtotal that it is part of, the nearest first."""
        found, sign = {}, 1
        while line in within:
            line, sign = within[line][0], sign * within[line][1]
            found[rows[line]] = sign
        return found

    def is_turned(line: PrintedLine, model: PrintedLine) -> bool:
        pairs = [(own.value, model.value(period)) for period, own in line.cells.items()]
        if same := [ours == -theirs for ours, theirs in pairs if ours and abs(ours) == abs(theirs)]:
            return all(same)
        ours, theirs = effects(line), effects(model)
        if shared := [total for total in ours if total in theirs and line.first.value]:
            return bool(model.first.value) and ours[shared[-1]] != theirs[shared[-1]]
        is_alike = line.first.tag and line.first.tag == model.first.tag
        return bool(is_alike) and _sign_against_tag(line) * _sign_against_tag(model) < 0

    turned = set()
    for line in statement.lines:
        others = [own for own in rows[line].printed.values() if own is not line]
        models = [own for own in others if own.cells.keys() & line.cells.keys()] or others
        if models and is_turned(line, max(models, key=lambda own: bool(own.first.value))):
            turned.add(line)
    for line in statement.lines:
        line.parts = [
            (part, -sign if (part in turned) != (line in turned) else sign)
            for part, sign in line.parts
        ]
        if line in turned:
            line.cells = {p: replace(own, value=0.0 - own.value) for p, own in line.cells.items()}


def _sign_against_tag(line: PrintedLine) -> float:
    shown = next((own.value for own in line.cells.values() if own.value), 0.0)
    return shown * line.first.value
