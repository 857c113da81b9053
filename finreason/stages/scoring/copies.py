"""Notices a file whose scored field is a copy of the gold, beside the system's real answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.example import Example
from finreason.rules.programs.scorer import Attempt, gold_program, is_near, outcome
from finreason.sources.predictions import Submission
from finreason.sources.records import name_some

_SHARE_NEAR, _SHARE_ALIKE, _ALIKE_FACTOR = 0.1, 0.5, 3


def refuse_copied_gold(path: Path, submission: Submission, examples: Sequence[Example]) -> None:
    gold = {example.id: example for example in examples}
    if not all(_is_gold(own, gold[id_]) for id_, own in submission.attempts.items()):
        return
    if others := [name for name, own in submission.other_fields() if _holds_answers(own, gold)]:
        raise InputError(
            f"In {path}, the field {name_some(submission.fields)} equals the gold in every row, "
            f"and answers that differ are in: {name_some(others)}. Choose the system's own with "
            "--field NAME, and add --replies if it holds a language model's text."
        )


def _is_gold(attempt: Attempt, example: Example) -> bool:
    if attempt.program and attempt.program == gold_program(example):
        return True
    return outcome(attempt, example.question.page) == example.gold.answer


def _holds_answers(attempts: Mapping[str, Attempt], gold: Mapping[str, Example]) -> bool:
    """Programs, or values that follow the gold, as a latency or a count of tokens does not."""
    read = [
        (own, gold[id_]) for id_, own in attempts.items() if own.program or own.answer is not None
    ]
    if all(_is_gold(*pair) for pair in read):
        return False
    pairs = [(outcome(own, example.question.page), example.gold.answer) for own, example in read]
    if {type(answer) for answer, _ in pairs} == {str} != {type(gold) for _, gold in pairs}:
        return False  # a flag, such as whether the row is right
    near = sum(any(is_near(*pair, scale) for scale in (1, 100)) for pair in pairs)
    alike = sum(
        bool(own.program) or _is_alike(*pair) for (own, _), pair in zip(read, pairs, strict=True)
    )
    return near >= _SHARE_NEAR * len(attempts) or alike >= _SHARE_ALIKE * len(attempts)


def _is_alike(answer: object, gold: object) -> bool:
    if isinstance(answer, float) and isinstance(gold, float):
        return abs(gold) / _ALIKE_FACTOR <= abs(answer) <= abs(gold) * _ALIKE_FACTOR
    return isinstance(answer, str) and isinstance(gold, str)
