"""The verdict on what `ask` said about a whole report, as a row of `finqa_predictions`."""

import json
from typing import TYPE_CHECKING, Any

from finreason.ask.marking import in_full, is_right
from finreason.core.errors import InputError
from finreason.core.report_example import ReportAnswer, ReportExample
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
        given, details = in_full(answer), _details(answer)
        error = _error(given, example)
    error_type, error_cause = error or (None, None)
    in_any_scale = error is None or is_right(given, example, 100) or is_right(given, example, 0.01)
    return details | {
        "example_id": example.id,
        "page_id": example.page_id,
        "question": example.question.text,
        "question_kind": example.kind or "unknown",
        "report_format": example.format or _suffix(example),
        "gold_answer": _text(example.answer),
        "predicted_answer": _text(given),
        "exe_correct": error is None,
        "exe_correct_rounded": error is None,
        "exe_correct_scaled": in_any_scale,
        "error_type": error_type,
        "error_cause": error_cause,
        "flagged": False,
    }


def _text(answer: ReportAnswer | None) -> str | None:
    return json.dumps(answer) if isinstance(answer, dict) else answer_text(answer)


def _details(answer: "Answer") -> dict[str, Any]:
    return {
        "predicted_program": answer.program,
        "confidence": None if answer.answer is None else answer.confidence,
        "evidence": "\n".join(f"{each.value}: {each.source}" for each in answer.operands),
        "decline_reason": answer.reason if answer.answer is None else None,
    }


def _error(given: ReportAnswer | None, example: ReportExample) -> tuple[str, str] | None:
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
