"""The verdict on what `ask` said about a whole report, as a row of `finqa_predictions`."""

import math
from typing import TYPE_CHECKING, Any

from finreason.core.errors import InputError
from finreason.core.example import Answer as Value
from finreason.core.report_example import ReportExample
from finreason.core.units import SCALE_FACTORS
from finreason.rules.programs.scorer import ROUNDING_TOLERANCE
from finreason.stages.scoring.rows import answer_text

if TYPE_CHECKING:
    from finreason.ask.answer import Answer

_SCALE_SLIPS = tuple(10.0 ** (sign * power) for power in (2, 3, 6, 9) for sign in (1, -1))


def report_row(example: ReportExample, answer: "Answer | InputError") -> dict[str, Any]:
    """A report that cannot be read is wrong even where declining is right."""
    if isinstance(answer, InputError):
        given, details = None, {"decline_reason": str(answer)}
        error: tuple[str, str] | None = ("invalid", "no_answer")
    else:
        given, details = _in_full(answer), _details(answer)
        error = _error(given, example)
    error_type, error_cause = error or (None, None)
    in_any_scale = error is None or is_right(given, example, 100) or is_right(given, example, 0.01)
    return details | {
        "example_id": example.id,
        "page_id": example.page_id,
        "question": example.question.text,
        "question_kind": example.kind or "unknown",
        "report_format": example.format or _suffix(example),
        "gold_answer": answer_text(example.answer),
        "predicted_answer": answer_text(given),
        "exe_correct": error is None,
        "exe_correct_rounded": error is None,
        "exe_correct_scaled": in_any_scale,
        "error_type": error_type,
        "error_cause": error_cause,
        "flagged": False,
    }


def is_right(given: Value | None, example: ReportExample, times: float = 1) -> bool:
    """Within half a percent of the label, or within its `rounding` if that is more."""
    gold = example.answer
    if not (isinstance(given, float | int) and isinstance(gold, float | int)):
        return times == 1 and given == gold
    error, allowed = abs(given * times - gold), ROUNDING_TOLERANCE * abs(gold)
    allowed = max(allowed, example.rounding)
    return error <= allowed or math.isclose(error, allowed)


def _in_full(answer: "Answer") -> Value | None:
    """From `answer` and `unit`, not from `value`: these two are what a user reads."""
    if answer.answer is None or isinstance(answer.answer, str):
        return answer.answer
    scale = math.prod(SCALE_FACTORS.get(word, 1) for word in (answer.unit or "").split())
    return float(f"{answer.answer * scale:.15g}")


def _details(answer: "Answer") -> dict[str, Any]:
    return {
        "predicted_program": answer.program,
        "confidence": None if answer.answer is None else answer.confidence,
        "evidence": "\n".join(f"{each.value}: {each.source}" for each in answer.operands),
        "decline_reason": answer.reason if answer.answer is None else None,
    }


def _error(given: Value | None, example: ReportExample) -> tuple[str, str] | None:
    if is_right(given, example):
        return None
    if given is None:
        return "declined", "no_answer"
    if example.answer is None:
        return "not_declined", "other"
    if is_right(given, example, -1):
        return "wrong_answer", "wrong_sign"
    is_slip = example.answer and any(is_right(given, example, slip) for slip in _SCALE_SLIPS)
    return "wrong_answer", "scale_or_percent" if is_slip else "other"


def _suffix(example: ReportExample) -> str:
    return example.question.report.name.lower().removesuffix(".gz").rpartition(".")[2]
