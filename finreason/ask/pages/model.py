"""Has the FinQA model write a program for the likeliest pages, and keeps the first that fits."""

from typing import Any

from finreason.ask import calculation
from finreason.ask.answer import Answer, Operand
from finreason.ask.pages.checks import NO_FIGURES, asked_years, mismatch, unanswerable
from finreason.ask.pages.conventions import is_fraction, restate
from finreason.ask.pages.search import PageIndex
from finreason.ask.pages.words import asks_for_percent, reword
from finreason.core.example import Question
from finreason.core.units import NO_UNIT, PERCENT, SCALE_FACTORS
from finreason.models.families import QuestionModel
from finreason.rules.programs.language import ProgramError, program_text
from finreason.rules.programs.solver import Engine, ProgramSolver


def calculate(question: str, index: PageIndex, model: QuestionModel, engine: Engine[Any]) -> Answer:
    years = asked_years(question)
    question = reword(question, index.text)
    if reason := unanswerable(question, years, index):
        return Answer(reason=reason)
    matches = index.search(question)
    predictions = model.predict(
        [Question(question, match.page) for match in matches], rows=calculation.page_rows
    )
    pairs = zip(matches, predictions, strict=True)
    reasons = []
    for match, prediction in sorted(pairs, key=lambda p: -p[0].score * p[1].confidence):
        if not prediction.program:
            continue
        tree = restate(calculation.build(prediction, match.page, question), question)
        figures = [figure for _, figure in calculation.cited(tree)]
        reason = mismatch(question, years, figures, index)
        if not reason:
            return _execute(tree, question, prediction.confidence, engine)
        reasons.append(reason)
    return Answer(reason=reasons[0] if reasons else NO_FIGURES)


def _execute(
    tree: calculation.Node, question: str, confidence: float, engine: Engine[Any]
) -> Answer:
    program, rows = calculation.to_program(tree)
    formula, unit = calculation.formula(tree), calculation.unit_of(tree)
    try:
        answer = value = ProgramSolver(rows, engine).solve(program)
        if not isinstance(answer, str):
            value = float(
                f"{ProgramSolver(rows).result(program) * SCALE_FACTORS.get(unit.scale, 1):.15g}"
            )
    except ProgramError as error:
        return Answer(reason=f"{formula} has no value. {error}")
    if unit == NO_UNIT and is_fraction(tree) and asks_for_percent(question):
        unit = PERCENT
    operands = dict.fromkeys(
        Operand(number, figure.source, figure.row, figure.column)
        for number, figure in calculation.cited(tree)
    )
    text = program_text(program)
    return Answer(
        answer, str(unit), formula, text, (*operands,), confidence, value=value, path="model"
    )
