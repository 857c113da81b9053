"""One question's row in `finqa_predictions`: the verdict, and all that explains it."""

from collections.abc import Sequence
from dataclasses import asdict

from finreason.core.example import Answer, Example
from finreason.rules.programs.diagnosis import error_cause, error_type, gold_fact_keys
from finreason.rules.programs.language import program_text
from finreason.rules.programs.prediction import Prediction
from finreason.rules.programs.scorer import Attempt, Verdict, gold_program, label_fault


def prediction_row(
    example: Example, attempt: Attempt | None, verdict: Verdict, trace: Prediction | None = None
) -> dict[str, object]:
    """`trace` is there for our own models, which say what they retrieved and read."""
    gold, gold_keys = gold_program(example), gold_fact_keys(example)
    kinds = {key.partition("_")[0] for key in gold_keys}
    shown = trace.evidence if trace and trace.evidence else gold_keys
    facts = example.question.page.facts
    outcome = asdict(verdict)
    return {
        "example_id": example.id,
        "page_id": example.page_id,
        "question": example.question.text,
        "gold_program": example.gold.program,
        "gold_answer": answer_text(example.gold.answer),
        "gold_steps": len(gold),
        "gold_operators": [step.operator for step in gold],
        "predicted_program": attempt and (program_text(attempt.program) or attempt.text or None),
        "predicted_answer": answer_text(outcome.pop("answer")),
        **outcome,
        "confidence": attempt and attempt.confidence,
        "error_type": error_type(attempt, verdict, example),
        "error_cause": error_cause(attempt, verdict, example, trace),
        "evidence_kind": "both" if len(kinds) > 1 else next(iter(kinds), None),
        "evidence": "\n".join(fact.text for fact in facts if fact.key in shown),
        "flagged": label_fault(example) is not None or not example.question.text,
        **(_trace_columns(trace, example) if trace else {}),
    }


def _trace_columns(trace: Prediction, example: Example) -> dict[str, object]:
    return {
        "confidence": trace.confidence,
        "recall_at_3": _recall(trace.ranked_facts[:3], example),
        "recall_at_5": _recall(trace.ranked_facts[:5], example),
        "truncated_facts": len(trace.truncated),
    }


def _recall(found: Sequence[str], example: Example) -> float | None:
    gold = set(example.gold.fact_keys)
    return len(gold.intersection(found)) / len(gold) if gold and found else None


def answer_text(answer: Answer | None) -> str | None:
    if isinstance(answer, float):
        return repr(answer + 0.0).removesuffix(".0")  # adding zero turns -0.0 into 0.0
    return answer
