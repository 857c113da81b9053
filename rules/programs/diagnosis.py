"""Why an answer is wrong: the RMMANR paper's error type, and the likeliest deeper cause."""

from collections.abc import Collection, Iterator
from itertools import product
from typing import Literal

from finreason.core.example import Example, Question
from finreason.core.numbers import literal_value
from finreason.core.page import QUESTION_KEY, Page, Quantity, text_fact
from finreason.rules.programs.grounding import question_quantities
from finreason.rules.programs.language import (
    TABLE_OPERATORS,
    Program,
    operand_literal,
    program_text,
    referenced_step,
)
from finreason.rules.programs.prediction import Prediction
from finreason.rules.programs.scorer import (
    Attempt,
    Verdict,
    gold_program,
    is_correct,
    is_near,
    label_fault,
)

ErrorType = Literal["operator", "operand", "operator_and_operand", "invalid", "missing"]
Operand = float | str
"""A number's size, or a row's name. Sign and percent are dropped, as labellers often drop them."""

_EXTRA_STEPS_EXAMINED = 5  # the searches below are quadratic in the steps
_SCALES = (1e-9, 1e-6, 1e-3, 1e-2, 1e2, 1e3, 1e6, 1e9)


def error_type(attempt: Attempt | None, verdict: Verdict, example: Example) -> ErrorType | None:
    if verdict.exe_correct:
        return None
    if attempt is None:
        return "missing"
    if not attempt.program or verdict.answer is None:
        return "invalid"
    gold, predicted = gold_program(example), attempt.program
    if [step.operator for step in gold] == [step.operator for step in predicted]:
        return "operand"
    return "operator" if _operands(gold) == _operands(predicted) else "operator_and_operand"


def error_cause(
    attempt: Attempt | None, verdict: Verdict, example: Example, trace: Prediction | None = None
) -> str | None:
    """The first cause that fits. `trace` says which facts one of our own models read."""
    if verdict.exe_correct:
        return None
    if attempt is None or verdict.answer is None:
        return "no_answer"
    if label_fault(example):
        return "faulty_label"
    if any(is_near(verdict.answer, example.gold.answer, scale) for scale in _SCALES):
        return "scale_or_percent"
    if not attempt.program:
        return "rounding" if verdict.exe_correct_rounded else "other"
    if is_correct(attempt.program, example):
        return "arithmetic"  # floats get it right, so the engine that was used did not
    return next(_program_causes(attempt.program, example, trace), "other")


def gold_fact_keys(example: Example) -> list[str]:
    """The labelled facts; without labels, the first fact that holds each gold operand."""
    page = example.question.page
    if keys := [fact.key for fact in page.facts if fact.key in example.gold.fact_keys]:
        return keys
    operands = _operands(gold_program(example), constants=False)
    firsts = {found[0].fact for o in operands if (found := _places(o, example.question))}
    return [fact.key for fact in page.facts if fact.key in firsts]


def _program_causes(program: Program, example: Example, trace: Prediction | None) -> Iterator[str]:
    gold, question = gold_program(example), example.question
    if len(program) > len(gold) + _EXTRA_STEPS_EXAMINED:
        yield "too_many_steps"
    missed = _operands(gold, constants=False) - _operands(program)
    strays = _operands(program, constants=False) - _operands(gold)
    if any(is_correct(swapped, example) for swapped in _swaps(program)):
        yield "swapped_operands"
    if trace and trace.evidence:
        yield from _evidence_causes(missed, question, trace)
    mix_ups = {
        _mix_up(wanted, taken, question.page)
        for one, other in product(missed, strays)
        for wanted, taken in product(_places(one, question), _places(other, question))
    }
    yield from (cause for cause in ("wrong_year", "wrong_row", "wrong_column") if cause in mix_ups)
    if len(program) != len(gold):
        yield "too_few_steps" if len(program) < len(gold) else "too_many_steps"
    if _operands(gold) != _operands(program):
        yield "wrong_number"
    if [step.operator for step in gold] != [step.operator for step in program]:
        yield "wrong_operator"
    if program_text(gold).replace("-", "") == program_text(program).replace("-", ""):
        yield "wrong_sign"


def _swaps(program: Program) -> Iterator[Program]:
    """The program with one step's operands exchanged, and with those two exchanged everywhere."""
    for index, step in enumerate(program):
        other = {step.left: step.right, step.right: step.left}
        swapped = tuple(
            each._replace(
                left=other.get(each.left, each.left), right=other.get(each.right, each.right)
            )
            for each in program
        )
        yield (*program[:index], swapped[index], *program[index + 1 :])
        yield swapped


def _evidence_causes(
    missed: Collection[Operand], question: Question, trace: Prediction
) -> Iterator[str]:
    read_whole = {QUESTION_KEY, *trace.evidence} - set(trace.truncated)
    holders = [{quantity.fact for quantity in _places(operand, question)} for operand in missed]
    unseen = [facts for facts in holders if facts and not facts & read_whole]
    if any(facts.isdisjoint(trace.truncated) for facts in unseen):
        yield "evidence_not_retrieved"
    if unseen:
        yield "evidence_truncated"


def _mix_up(wanted: Quantity, taken: Quantity, page: Page) -> str | None:
    """What was confused, if `taken` is a neighbour of `wanted`."""
    if wanted.row is None or taken.row is None:
        sentence = next((fact.text for fact in page.facts if fact.key == wanted.fact), "")
        return "wrong_year" if wanted.fact == taken.fact and len(_dates(sentence)) > 1 else None
    if wanted.row == taken.row:
        labels = page.header(wanted.column or 0), page.header(taken.column or 0)
        otherwise = "wrong_column"
    else:
        labels = page.table[wanted.row][0], page.table[taken.row][0]
        otherwise = "wrong_row"
    one, other = map(_dates, labels)
    return "wrong_year" if one and other and one != other else otherwise


def _dates(text: str) -> set[str]:
    literals = (q.number.literal for q in text_fact("", text).quantities if q.is_date)
    return {literal for literal in literals if len(literal) == 4}


def _places(operand: Operand, question: Question) -> list[Quantity]:
    """Everywhere that an operand may have been read."""
    table, quantities = question.page.table, question_quantities(question)
    if isinstance(operand, str):
        return [q for q in quantities if q.row is not None and table[q.row][0] == operand][-1:]
    return [quantity for quantity in quantities if float(quantity.number.bare) == operand]


def _operands(program: Program, constants: bool = True) -> set[Operand]:
    operands: set[Operand] = set()
    for step in program:
        if step.operator in TABLE_OPERATORS:
            operands.add(step.left)
            continue
        for name in (step.left, step.right):
            if referenced_step(name) is None and (constants or not name.startswith("const_")):
                operands.add(_size(name))
    return operands


def _size(operand: str) -> Operand:
    try:
        return abs(literal_value(operand_literal(operand).removesuffix("%")))
    except ValueError:
        return operand
