"""Marks and stores answers to the arithmetic test sets, whoever gave them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

from finreason.core.errors import InputError
from finreason.core.files import file_hash
from finreason.rules.arithmetic.problems import ArithmeticCase, generate_cases
from finreason.rules.arithmetic.reference import mark
from finreason.sources import gsm8k
from finreason.sources.answers import has_decimal_commas, plain_answer
from finreason.sources.predictions import LIMITS
from finreason.sources.records import first_field, name_some, read_records
from finreason.stages.evaluation.harness import Row, System, evaluate
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

_ANSWER_COLUMNS = ("answer", "predicted", "prediction")


def all_cases() -> list[ArithmeticCase]:
    return [*generate_cases(0), *gsm8k.load_gsm8k()]


@dataclass(frozen=True)
class Problems:
    """The test sets as a set of items. A result is the accuracy on each."""

    table: ClassVar[str] = "arithmetic_predictions"
    cases: Sequence[ArithmeticCase]
    input_hash: str = ""
    by_rules: bool = False  # answered by a network that pairs the columns itself
    decimal_comma: bool = False

    def questions(self) -> list[str]:
        return [case.problem for case in self.cases]

    def score(self, system: System[str, str | None], answers: Sequence[str | None]) -> list[Row]:
        rows = _marked(self.cases, answers, self.decimal_comma)
        return [row | {"alignment": "network" if self.by_rules else None} for row in rows]

    def result(self, rows: Sequence[Row]) -> dict[str, float]:
        return {summary["test_set"]: summary["accuracy"] for summary in _summaries(rows)}

    def stored_result(self, system: System[str, str | None]) -> dict[str, float] | None:
        return _stored_accuracy(self.input_hash) or None


def _stored_accuracy(input_hash: str) -> dict[str, float]:
    """What an evaluation with these inputs found; empty if there is none, or it was replaced."""
    # Only a smoke run replaces a smoke run here: redone, it could not displace a full one anyway.
    rows = fetch(
        """
        with results as (
            select run_id, input_hash, test_set, n, correct,
                commit_number = max(commit_number) over (
                    partition by counted.model_id, test_set, alignment, arithmetic_is_smoke(config)
                ) as stands
            from arithmetic_accuracy as counted join runs using (run_id)
        )
        select test_set, sum(correct) / sum(n) as accuracy from results
        where input_hash = ? and run_id not in (select run_id from results where not stands)
        group by test_set order by test_set
        """,
        [input_hash],
    )
    return {row["test_set"]: row["accuracy"] for row in rows}


def score_answers(run: Run | None, path: Path, name: str | None = None) -> list[dict[str, Any]]:
    """Each test set's scores for a file, and how much of it was answered. A run stores them."""
    keys, answers = _read_answers(path)
    needs_gsm8k = any(test_set == gsm8k.NAME for test_set, _ in keys)
    known = all_cases() if needs_gsm8k else generate_cases(0)
    cases = _cases_named(path, keys, known)
    scalars = [answer for case, answer in zip(cases, answers, strict=True) if not _is_vector(case)]
    problems = Problems(cases, decimal_comma=has_decimal_commas(path, scalars))
    rows = _marked(cases, answers, problems.decimal_comma)
    if run and name:
        run.add("models", [{"model_id": name, "system": name}])
        evaluate(run, System(name, name, lambda _: answers), problems)
        run.describe(model_hash=file_hash(path))
    sizes = Counter(case.test_set for case in known)
    answered = Counter(row["test_set"] for row in rows if row["predicted"])
    return [
        scores | {"answered": answered[scores["test_set"]], "set_size": sizes[scores["test_set"]]}
        for scores in _summaries(rows)
    ]


def _read_answers(path: Path) -> tuple[list[tuple[str, str]], list[str | None]]:
    """Each row's test set and problem, and each row's answer."""
    records = read_records(path, ["problem"], LIMITS)
    if not all(isinstance(record, dict) for record in records) or not any(
        column in record for record in records for column in _ANSWER_COLUMNS
    ):
        raise InputError(f"{path} needs rows with a test_set, a problem and an answer.")
    # `problems` puts an apostrophe before a sign, which some spreadsheets keep and some drop.
    keys = [
        (str(row.get("test_set", "")), str(row.get("problem", "")).removeprefix("'"))
        for row in records
    ]
    given = (first_field(record, _ANSWER_COLUMNS) for record in records)
    return keys, [None if answer is None else str(answer) for answer in given]


def _cases_named(
    path: Path, keys: list[tuple[str, str]], known: Sequence[ArithmeticCase]
) -> list[ArithmeticCase]:
    cases = {(case.test_set, case.problem): case for case in known}
    if unknown := [key for key in keys if key not in cases]:
        raise InputError(
            f"{path} has problems that are not in the test sets: {_name_problems(unknown)}. "
            "Keep the test_set and problem columns as `finreason problems` prints them."
        )
    # GSM8K itself repeats some formulas.
    if surplus := Counter(keys) - Counter((case.test_set, case.problem) for case in known):
        raise InputError(
            f"{path} has more copies of these problems than their test sets hold: "
            f"{_name_problems(surplus)}. Remove the extra rows."
        )
    return [cases[key] for key in keys]


def _name_problems(keys: Iterable[tuple[str, str]]) -> str:
    return name_some([f"{problem!r} in {test_set!r}" for test_set, problem in keys])


def _is_vector(case: ArithmeticCase) -> bool:
    return case.expected.startswith("(")


def _marked(
    cases: Sequence[ArithmeticCase], answers: Sequence[str | None], decimal_comma: bool = False
) -> list[dict[str, Any]]:
    rows = []
    for case, answer in zip(cases, answers, strict=True):
        if answer and _is_vector(case):
            parts = [plain_answer(part) for part in answer.strip().strip("()[]").split(",")]
        else:
            parts = [plain_answer(answer, decimal_comma)]
        is_right, ratio = mark(case.expected, parts)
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
