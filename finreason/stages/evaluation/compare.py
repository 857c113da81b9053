"""Whether one stored result is really better than another, on the questions that they share."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import duckdb

from finreason.core.errors import InputError
from finreason.warehouse.reader import fetch

Evaluation = dict[str, Any]
"""A row of the `evaluations` view."""

SIGNIFICANT = 0.05

_SPLIT_PREFERENCE = ("dev", "test", "train")
_NAMED = """
SELECT * FROM results_named(?) ORDER BY facts = 'gold', NOT is_latest, evaluation_id DESC
"""
_ANSWERED = """
SELECT count(*) FILTER (error_type IS DISTINCT FROM 'missing') AS n FROM finqa_predictions
WHERE evaluation_id = $own AND example_id IN (
    SELECT example_id FROM finqa_predictions WHERE evaluation_id = $other
)
"""
_PAIRED = """
WITH pair AS (SELECT $a::BIGINT AS evaluation_a, $b::BIGINT AS evaluation_b)
"""
_TOTALS = """
SELECT n, accuracy_a, accuracy_b, difference, low, high, p_value
FROM paired_statistics('pair', left_out := $left_out::VARCHAR[])
"""
_FLIPS = """
SELECT example_id, page_id, change, question, gold_program, gold_answer,
    program_a, program_b, answer_a, answer_b
FROM paired_answers('pair')
WHERE change IN ('fixed', 'broke') AND NOT list_contains($left_out::VARCHAR[], example_id)
ORDER BY change, example_id
"""


@dataclass(frozen=True)
class Comparison:
    a: Evaluation
    b: Evaluation
    n: int  # questions that both were asked; one with no prediction is wrong
    accuracy_a: float
    accuracy_b: float
    difference: float  # b - a
    low: float  # the difference's 95% interval, clustered by page
    high: float
    p_value: float
    flips: list[dict[str, Any]]  # `change` is "fixed" where only b is right, "broke" where only a
    answered_a: int
    answered_b: int
    other_datasets: list[str]  # that both have results on


def compare(
    a: str,
    b: str,
    split: str | None = None,
    dataset: str | None = None,
    left_out: Sequence[str] = (),
) -> Comparison:
    """Each of `a` and `b` is a model id, a system (its newest), a run id or `champion`."""
    first, second, others = _choose_pair(a, b, split, dataset)
    ids = [first["evaluation_id"], second["evaluation_id"]]
    pair = {"a": ids[0], "b": ids[1], "left_out": list(left_out)}
    if not (totals := fetch(_PAIRED + _TOTALS, pair)):
        raise InputError(f"{a} and {b} have no question in common. Evaluate them on the same data.")
    answered_a, answered_b = (
        fetch(_ANSWERED, {"own": own, "other": other})[0]["n"] for own, other in (ids, ids[::-1])
    )
    return Comparison(
        a=first,
        b=second,
        **totals[0],
        flips=fetch(_PAIRED + _FLIPS, pair),
        answered_a=answered_a,
        answered_b=answered_b,
        other_datasets=others,
    )


def _choose_pair(
    a: str, b: str, split: str | None, dataset: str | None
) -> tuple[Evaluation, Evaluation, list[str]]:
    """By default the dataset that B was evaluated on first: for a trained model, its own."""
    firsts, seconds = _find(a), _find(b)
    in_turn = [row["dataset"] for row in sorted(seconds, key=lambda row: row["evaluation_id"])]
    for wanted in (split,) if split else _SPLIT_PREFERENCE:
        shared = _datasets(firsts, wanted) & _datasets(seconds, wanted)
        if allowed := shared & {dataset} if dataset else shared:
            chosen = min(allowed, key=lambda name: (name == "sample", in_turn.index(name)))
            pair = _best(a, firsts, chosen, wanted), _best(b, seconds, chosen, wanted)
            return *pair, sorted(shared - {chosen})
    raise InputError(
        f"{a} has results on {_places(firsts)} and {b} on {_places(seconds)}. "
        f"Evaluate both on the same {split + ' ' if split else ''}split"
        f"{f' of {dataset}' if dataset else ''} first."
    )


def _find(name: str) -> list[Evaluation]:
    with suppress(duckdb.InvalidInputException):  # the macro's own error, which has no advice
        return fetch(_NAMED, [name])
    newest = fetch("SELECT model_id FROM evaluations GROUP BY ALL ORDER BY max(evaluation_id) DESC")
    known = ", ".join(row["model_id"] for row in newest[:10])
    hint = f"The newest are: {known}." if known else "There are none yet: run `finreason run`."
    raise InputError(f"No model, system or run called {name!r} has results on questions. {hint}")


def _datasets(evaluations: list[Evaluation], split: str) -> set[str]:
    return {row["dataset"] for row in evaluations if row["split"] == split}


def _places(evaluations: list[Evaluation]) -> str:
    return ", ".join(sorted({f"{row['dataset']} {row['split']}" for row in evaluations}))


def _best(name: str, evaluations: list[Evaluation], dataset: str, split: str) -> Evaluation:
    rows = [row for row in evaluations if (row["dataset"], row["split"]) == (dataset, split)]
    models = sorted({row["model_id"] for row in rows if row["by_run"]})
    if len(models) > 1:
        raise InputError(f"The run {name} evaluated several models. Name one: {', '.join(models)}.")
    return {column: value for column, value in rows[0].items() if column != "by_run"}
