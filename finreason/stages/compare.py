"""Whether one stored result is really better than another, on the questions that both answered."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np

from finreason.core.errors import InputError
from finreason.warehouse.reader import fetch

Evaluation = dict[str, Any]
"""A row of the `evaluations` view."""

_SPLIT_PREFERENCE = ("dev", "test", "train")

_NAMED = """
SELECT evaluations.*,
    $name NOT IN (evaluations.model_id, coalesce(system, ''), 'champion') AS by_run
FROM evaluations
JOIN runs USING (run_id)
WHERE $name IN (evaluations.model_id, system, run_id, parent_run_id)
    OR (length($name) >= 8 AND (starts_with(run_id, $name) OR starts_with(parent_run_id, $name)))
    OR ($name = 'champion'
        AND evaluations.model_id IN (SELECT model_id FROM models WHERE is_champion))
ORDER BY facts = 'gold', NOT is_latest, evaluation_id DESC
"""
_PAIRED = """
WITH pair AS (SELECT ?::BIGINT AS evaluation_a, ?::BIGINT AS evaluation_b)
"""
_TOTALS = """
, pages AS (
    SELECT count(*) AS n, count(*) FILTER (correct_a) AS a, count(*) FILTER (correct_b) AS b
    FROM paired_answers('pair')
    GROUP BY page_id
)
SELECT sum(n) AS n, sum(a) AS a, sum(b) AS b, list(b - a) AS gains,
    clustered_variance(b - a, n) AS variance
FROM pages
"""
_FLIPS = """
SELECT example_id, change, question, gold_program, gold_answer,
    program_a, program_b, answer_a, answer_b
FROM paired_answers('pair')
WHERE change IN ('fixed', 'broke')
ORDER BY change, example_id
"""


@dataclass(frozen=True)
class Comparison:
    a: Evaluation
    b: Evaluation
    n: int  # questions that both answered
    accuracy_a: float
    accuracy_b: float
    difference: float  # b - a
    low: float  # the difference's 95% interval, clustered by page
    high: float
    p_value: float
    flips: list[dict[str, Any]]  # `change` is "fixed" where only b is right, "broke" where only a


def compare(a: str, b: str, split: str | None = None) -> Comparison:
    """Each of `a` and `b` is a model id, a system (its newest), a run id or `champion`."""
    first, second = _choose_pair(a, b, split)
    ids = [first["evaluation_id"], second["evaluation_id"]]
    [totals] = fetch(_PAIRED + _TOTALS, ids)
    if not (n := totals["n"]):
        raise InputError(f"{a} and {b} have no question in common. Evaluate them on the same data.")
    difference = (totals["b"] - totals["a"]) / n
    # One page says nothing about the variation between pages.
    variance = math.inf if totals["variance"] is None else max(totals["variance"], 0)
    margin = NormalDist().inv_cdf(0.975) * math.sqrt(variance)
    return Comparison(
        a=first,
        b=second,
        n=n,
        accuracy_a=totals["a"] / n,
        accuracy_b=totals["b"] / n,
        difference=difference,
        low=max(difference - margin, -1.0),
        high=min(difference + margin, 1.0),
        p_value=sign_flip_p_value(totals["gains"]),
        flips=fetch(_PAIRED + _FLIPS, ids),
    )


def sign_flip_p_value(gains: Iterable[int]) -> float:
    """The exact two-sided probability of so large a total, were each page's gain as likely a loss.

    With one question on each page this is McNemar's exact test.
    """
    gains = [gain for gain in gains if gain]
    probabilities = np.ones(1)
    for gain in gains:
        gap = np.zeros(2 * abs(gain))
        probabilities = (
            np.concatenate([probabilities, gap]) + np.concatenate([gap, probabilities])
        ) / 2
    totals = np.arange(len(probabilities)) - len(probabilities) // 2
    return min(1.0, float(probabilities[abs(totals) >= abs(sum(gains))].sum()))


def _choose_pair(a: str, b: str, split: str | None) -> tuple[Evaluation, Evaluation]:
    firsts, seconds = _find(a), _find(b)
    for wanted in (split,) if split else _SPLIT_PREFERENCE:
        shared = _datasets(firsts, wanted) & _datasets(seconds, wanted)
        if shared:
            dataset = min(shared, key=lambda name: (name == "sample", name))
            return _best(a, firsts, dataset, wanted), _best(b, seconds, dataset, wanted)
    raise InputError(
        f"{a} has results on {_places(firsts)} and {b} on {_places(seconds)}. "
        f"Evaluate both on the same {split + ' ' if split else ''}split first."
    )


def _find(name: str) -> list[Evaluation]:
    if found := fetch(_NAMED, {"name": name}):
        return found
    newest = fetch("SELECT model_id FROM evaluations GROUP BY ALL ORDER BY max(evaluation_id) DESC")
    known = ", ".join(row["model_id"] for row in newest[:10])
    hint = f"The newest are: {known}." if known else "There are none yet: run `finreason run`."
    raise InputError(f"No model, system or run called {name!r} has FinQA results. {hint}")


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
