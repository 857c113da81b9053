"""Tasks for the models that answer questions."""

from collections.abc import Sequence

from finreason.core.example import Split
from finreason.models.profiles import TrainingOptions
from finreason.registry.solvers import SolverName
from finreason.stages.datasets import load_dataset
from finreason.stages.evaluation import Facts, evaluate_model
from finreason.stages.promotion import offer_model, promotion_lock
from finreason.stages.training import train_model
from finreason.tasks.stage import recorded, stage


@stage
def fit_model(dataset: str, options: TrainingOptions) -> str:
    """The id of the model."""
    with recorded(f"Training {options.variant} on {dataset} ({options.profile})") as run:
        return train_model(run, load_dataset(dataset), options)


@stage
def predict_and_score(
    model: str, dataset: str, splits: Sequence[Split], facts: Facts, solver: SolverName
) -> None:
    with recorded(f"Evaluating {model} on {' and '.join(splits)}") as run:
        evaluate_model(run, model, load_dataset(dataset), splits, facts=facts, solver=solver)


@stage
def challenge_champion(model_id: str) -> None:
    with promotion_lock(), recorded(f"Offering {model_id} for promotion") as run:
        offer_model(run, model_id)
