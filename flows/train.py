from prefect import flow

from finreason.core.context import run_context
from finreason.flows.evaluate import evaluate
from finreason.flows.parameters import DatasetName, Force, OnlyTrain, Promote, Source, Splits
from finreason.flows.prepare_data import prepare_data
from finreason.models.profiles import TrainingOptions
from finreason.registry.starting import with_start
from finreason.tasks.models import challenge_champion, fit_model
from finreason.tasks.summary import publish, question_summaries

DEFAULT_OPTIONS = TrainingOptions()


@flow
def train(
    options: TrainingOptions = DEFAULT_OPTIONS,
    dataset: DatasetName = "finqa",
    source: Source = "",
    force: Force = False,
    only_train: OnlyTrain = False,
    split: Splits = "both",
    promote: Promote = True,
) -> str:
    """Train an RMMANR variant, evaluate it, and promote it if it beats the champion on dev.

    Args:
        options: What to train, and how. Anything left at 0 or empty is the profile's own.
    """
    with run_context(force=force, device=options.device):
        if only_train:
            return fit_model(dataset, options)
        dataset = prepare_data(dataset, source)
        model_id = fit_model(dataset, with_start(options, dataset))
    evaluate(model_id, split=split, force=force)
    if promote:
        offer(model_id)
    publish(*question_summaries([model_id], dataset))
    return model_id


@flow(name="promote")
def offer(model_id: str) -> None:
    challenge_champion(model_id)
