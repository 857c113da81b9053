"""Tasks for the models that answer questions."""

from collections.abc import Sequence

from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import load_mixture
from finreason.stages.promotion.champions import offer_model, promotion_lock
from finreason.stages.promotion.policy import Policy
from finreason.stages.training.questions import train_model, train_shared_retriever
from finreason.tasks.remote import remote_trainer
from finreason.tasks.stage import recorded, stage


@stage
def fit_model(dataset: str, options: TrainingOptions) -> str:
    """The id of the model."""
    with (
        recorded(f"Training {options.variant} on {dataset} ({options.profile})") as run,
        remote_trainer() as remote,
    ):
        return train_model(run, load_mixture(dataset), options, remote)


@stage
def fit_retriever(dataset: str, plan: Sequence[TrainingOptions]) -> None:
    with recorded(f"Training the retriever on {dataset}") as run:
        train_shared_retriever(run, load_mixture(dataset), plan)


@stage
def challenge_champion(model_id: str, policy: Policy) -> None:
    with promotion_lock(), recorded(f"Offering {model_id} for promotion") as run:
        offer_model(run, model_id, policy)
