"""Tasks that put questions to a system and score its answers."""

from collections.abc import Sequence
from dataclasses import asdict

from prefect.artifacts import create_table_artifact

from finreason.core.example import Split
from finreason.registry.datasets import load_any_dataset
from finreason.registry.solvers import SolverName
from finreason.stages.evaluation.models import Facts, evaluate_model
from finreason.stages.scoring.predictions import score_file
from finreason.tasks.data import on_worker
from finreason.tasks.stage import recorded, stage


@stage
def predict_and_score(
    model: str,
    dataset: str,
    splits: Sequence[Split],
    facts: Facts,
    solver: SolverName,
    limit: int | None,
) -> dict[Split, float]:
    with recorded(f"Evaluating {model} on {dataset} {' and '.join(splits)}") as run:
        questions = load_any_dataset(dataset)
        return evaluate_model(
            run, model, questions, splits, facts=facts, solver=solver, limit=limit
        )


@stage
def score_predictions(predictions: str, gold: str, name: str, field: str, replies: bool) -> None:
    with recorded("Scoring the predictions") as run:
        files = on_worker(predictions), on_worker(gold) if gold else None
        score = score_file(run, *files, name or None, field=field or None, are_replies=replies)
    counts = asdict(score)
    error_types = counts.pop("error_types")
    create_table_artifact([counts | error_types], "score", "Score")
