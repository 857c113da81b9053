"""Has a FinQA model write a program for the tables that the finder ranks first, as a query."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from finreason.ask.calculation import SYMBOLS
from finreason.ask.executing.fact_index import Cited, FactIndex
from finreason.ask.executing.pins import pin_of
from finreason.ask.reading.layout import SKIPPED, cues_of, display_of
from finreason.ask.reading.parsing import QuestionParser, Unused
from finreason.ask.reading.proposing import Reading, ReadQuestion
from finreason.ask.reading.words import NUMBER, PLAIN, TIME
from finreason.core.example import Question
from finreason.core.page import QUESTION_KEY, Page
from finreason.core.report_facts import PERCENT
from finreason.models.finder.features import Needs, needed_terms
from finreason.models.finder.terms import terms_of
from finreason.rules.programs.language import TABLE_OPERATORS, operand_literal, referenced_step
from finreason.rules.programs.prediction import Prediction
from finreason.rules.queries.tree import Call, Constant, Infix, Query, call

if TYPE_CHECKING:
    from finreason.models.families import QuestionModel

BY_A_MODEL = "FinQA model"

_TABLES = 2
_MOST_ROWS, _MOST_COLUMNS, _LONGEST_QUESTION = 80, 12, 400
_SUMMARIES = {"table_sum": "sum", "table_average": "mean", "table_max": "max", "table_min": "min"}
# FinQA's programs turn ratios into percentages and millions into units. The executor tracks both.
_OF_UNITS = {Constant(own) for own in ("100", "1000", "1000000", "1000000000")}
_RELATIVE = frozenset({"percent", "growth", "share", "ratio", "makes_up"})
_CALCULATES = _RELATIVE | {
    "change",
    "difference",
    "average",
    "sum",
    "plus",
    "minus",
    "over",
    "times",
}
_NO_PROGRAM_HAS = frozenset(
    """words which without daily weekly monthly median guidance opening speeds slows
    width""".split()  # noqa: SIM905
)

_Cells = dict[tuple[int, int], Cited]


def wants_a_calculation(question: ReadQuestion) -> bool:
    """Such a model always calculates, and it learned from short questions."""
    cues = cues_of(question.words)
    is_lookup = not any(set(own.operations) - {"of"} for own in question.readings[:2])
    is_short = len(question.text) <= _LONGEST_QUESTION
    return (
        is_short and not is_lookup and bool(cues & _CALCULATES) and cues.isdisjoint(_NO_PROGRAM_HAS)
    )


def program_readings(
    question: ReadQuestion, index: FactIndex, parser: QuestionParser, model: "QuestionModel"
) -> list[Reading]:
    unused = _unused(question, parser, index.finder.model.needs)
    name = " ".join(
        own.word.text for own in unused if own.word.kind == PLAIN and own.background < 0.5
    )
    tables = (
        [_page(index.in_passage(*own)) for own in index.finder.tables(name, _TABLES)]
        if name
        else []
    )
    predictions = model.predict([Question(question.text, page) for page, _ in tables])
    is_relative = (
        bool(cues_of(question.words) & _RELATIVE) or display_of(question.words).kind == "percent"
    )
    readings = []
    for place, ((_, cells), prediction) in enumerate(zip(tables, predictions, strict=True)):
        if query := _query(prediction, cells, index):
            query = _as_asked(query, is_relative, "ratio" in cues_of(question.words))
            operations = tuple(
                _SUMMARIES.get(own.operator, own.operator) for own in prediction.program
            )
            chance = math.log(max(prediction.confidence, 1e-3)) - place
            readings.append(Reading(query, chance, unused, operations, BY_A_MODEL))
    return readings


def _unused(question: ReadQuestion, parser: QuestionParser, needs: Needs) -> tuple[Unused, ...]:
    """A program names no words, so the figures that it takes must account for all of them."""
    return tuple(
        Unused(own, parser.background_of(own.text), True, True)
        if own.kind == PLAIN
        else Unused(own._replace(kind=SKIPPED), 0, True, False)
        for own in question.words
        if own.kind in (TIME, NUMBER)
        or (own.kind == PLAIN and not own.cues and needed_terms(terms_of(own.text), needs))
    )


def _page(figures: Sequence[Cited]) -> tuple[Page, _Cells]:
    """A table as FinQA has them, from its facts, so that the file need not be read again."""
    rows = list(dict.fromkeys(own.fact.row for own in figures))[:_MOST_ROWS]
    columns = sorted({own.fact.cell for own in figures})[:_MOST_COLUMNS]
    table = [[""] * (len(columns) + 1) for _ in range(len(rows) + 1)]
    cells: _Cells = {}
    for own in figures:
        fact = own.fact
        if fact.row in rows and fact.cell in columns:
            row, column = rows.index(fact.row) + 1, columns.index(fact.cell) + 1
            is_rate = fact.unit == PERCENT
            table[row][column] = (
                f"{fact.value * 100 if is_rate else fact.value / fact.scale:.12g}{'%' * is_rate}"
            )
            table[row][0] = fact.label.lower()
            table[0][column] = fact.column.lower().replace(" > ", " ") or str(
                fact.fiscal_year or ""
            )
            cells[row, column] = own
    title = figures[0].fact.title.lower()
    return Page((title,) if title else (), tuple(map(tuple, table)), ()), cells


def _query(prediction: Prediction, cells: _Cells, index: FactIndex) -> Query | None:
    """None if it reads a number that is neither one of the table's figures nor the question's."""
    operands = list(prediction.operands)
    steps: list[Query] = []

    def figures(text: str) -> list[Query]:
        if (step := referenced_step(text)) is not None:
            return [steps[step]]
        operand = next((own for own in operands if own.text == text), None)
        if operand is None or operand.quantities[0].fact == QUESTION_KEY:
            literal = operand_literal(text)
            return [] if literal.startswith("-") else [Constant(literal)]
        operands.append(operands.pop(operands.index(operand)))  # a repeat takes the next mention
        found = (cells.get((own.row or 0, own.column or 0)) for own in operand.quantities)
        return [pin_of(own, index) for own in found if own]

    for operator, left, right in prediction.program:
        sides = (
            [figures(left)]
            if operator in TABLE_OPERATORS
            else [figures(left)[:1], figures(right)[:1]]
        )
        if not all(sides):
            return None
        if operator in TABLE_OPERATORS:
            steps.append(call(_SUMMARIES[operator], *sides[0]))
        elif operator in ("multiply", "divide") and sides[1][0] in _OF_UNITS:
            steps.append(sides[0][0])
        else:
            steps.append(Infix(SYMBOLS[operator], sides[0][0], sides[1][0]))
    return steps[-1] if steps and not isinstance(steps[-1], Constant) else None


def _as_asked(query: Query, is_relative: bool, is_ratio: bool) -> Query:
    """FinQA's models often give a percentage where a change was asked for."""
    match query:
        case Infix("/", Infix("-", _, base) as change, divisor) if (
            divisor == base and not is_relative
        ):
            return change
        case Infix("/", _, Call()) if is_relative and not is_ratio:
            return call("percent", query)
    return query
