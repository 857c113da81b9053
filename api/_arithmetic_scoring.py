"""Marks and stores answers to the arithmetic test sets, whoever gave them."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from finreason.core.errors import InputError
from finreason.core.files import file_hash
from finreason.core.progress import Progress, no_progress
from finreason.rules.arithmetic.problems import Case, generate_cases
from finreason.rules.arithmetic.reference import mark
from finreason.rules.arithmetic.sheet import Alignment
from finreason.warehouse.reader import fetch
from finreason.warehouse.sources import gsm8k
from finreason.warehouse.sources.records import first_field, name_some, read_records
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)

_ANSWER_COLUMNS = ("answer", "predicted", "prediction")
_DECIMAL_COMMA = re.compile(r"-?(?!(?!0)\d{1,3},\d{3}$)\d+,\d+")


def all_cases(
    seed: int = 0, progress: Progress = no_progress, *, may_download: bool = True
) -> list[Case]:
    return [*generate_cases(seed), *gsm8k.load_gsm8k(progress, may_download=may_download)]


def record_answers(
    run: Run,
    model_id: str,
    system: str,
    cases: Sequence[Case],
    answers: Sequence[str | None],
    alignment: Alignment | None = None,
) -> dict[str, float]:
    """Store each answer with its mark, and return the accuracy on each test set."""
    rows = _marked(cases, answers)
    keys = {"model_id": model_id, "system": system, "alignment": alignment}
    run.add("arithmetic_predictions", (keys | row for row in rows))
    return {summary["test_set"]: summary["accuracy"] for summary in _summaries(rows)}


def stored_accuracy(input_hash: str) -> dict[str, float]:
    """What the last evaluation with these inputs found; empty if there was none."""
    rows = fetch(
        """
        select test_set, sum(correct) / sum(n) as accuracy
        from arithmetic_accuracy as results join runs using (run_id)
        where input_hash = ?
        group by test_set, results.finished_at
        order by results.finished_at, test_set
        """,
        [input_hash],
    )
    if rows:
        logger.info("Reusing the arithmetic results.")
    return {row["test_set"]: row["accuracy"] for row in rows}


def score_answers(run: Run | None, path: Path, name: str | None = None) -> list[dict[str, Any]]:
    """Each test set's count, accuracy and difference ratio for a file. A run also stores them."""
    cases, answers = _read_answers(path)
    if run and name:
        run.describe(model_id=name, model_hash=file_hash(path))
        run.add("models", [{"model_id": name, "system": name}])
        record_answers(run, name, name, cases, answers)
    return _summaries(_marked(cases, answers))


def _read_answers(path: Path) -> tuple[list[Case], list[str | None]]:
    records = read_records(path, ["problem"])
    if not all(isinstance(record, dict) for record in records) or not any(
        column in record for record in records for column in _ANSWER_COLUMNS
    ):
        raise InputError(f"{path} needs rows with a test_set, a problem and an answer.")
    keys = [(str(row.get("test_set", "")), str(row.get("problem", ""))) for row in records]
    needs_gsm8k = any(test_set == gsm8k.NAME for test_set, _ in keys)
    known = {
        (c.test_set, c.problem): c for c in (all_cases() if needs_gsm8k else generate_cases(0))
    }
    if unknown := [
        f"{problem!r} in {name!r}" for name, problem in keys if (name, problem) not in known
    ]:
        raise InputError(
            f"{path} has problems that are not in the test sets: {name_some(unknown)}. "
            "Keep the test_set and problem columns as `finreason problems` prints them."
        )
    given = (first_field(record, _ANSWER_COLUMNS) for record in records)
    answers = [None if answer is None else str(answer) for answer in given]
    _refuse_decimal_commas(path, [answer for answer in answers if answer])
    return [known[key] for key in keys], answers


def _refuse_decimal_commas(path: Path, answers: list[str]) -> None:
    """Among answers with decimal points, one such as `1,5` is only a wrong answer."""
    example = next(filter(_DECIMAL_COMMA.fullmatch, answers), None)
    if example and not any("." in answer for answer in answers):
        raise InputError(f"{path} has decimal commas, as in {example}. Save it with points.")


def _marked(cases: Sequence[Case], answers: Sequence[str | None]) -> list[dict[str, Any]]:
    rows = []
    for case, answer in zip(cases, answers, strict=True):
        is_right, ratio = mark(case.expected, answer)
        rows.append(case._asdict() | {"predicted": answer, "correct": is_right})
        rows[-1]["difference_ratio"] = ratio
    return rows


def _summaries(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    sets: dict[str, list[dict[str, Any]]] = {}
    for row in rows:
        sets.setdefault(row["test_set"], []).append(row)
    return [
        {
            "test_set": test_set,
            "n": len(marks),
            "accuracy": fmean(row["correct"] for row in marks),
            "difference_ratio": fmean(row["difference_ratio"] for row in marks),
        }
        for test_set, marks in sets.items()
    ]
