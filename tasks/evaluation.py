"""Tasks that put questions to a system and score its answers."""

from collections.abc import Sequence

from finreason.core.example import Split
from finreason.registry.datasets import load_any_dataset
from finreason.registry.solvers import SolverName
from finreason.stages.evaluation import Facts, evaluate_model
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
