from prefect.runtime import flow_run

from finreason.core.context import run_context
from finreason.flows.evaluate import evaluate
from finreason.flows.parameters import (
    DatasetName,
    Force,
    GateTolerance,
    Promote,
    RequireSignificance,
    Source,
    Splits,
)
from finreason.flows.prepare_data import prepare_data
from finreason.models.profiles import TrainingOptions
from finreason.registry.starting import with_start
from finreason.stages.promotion.champions import best_on_dev
from finreason.stages.promotion.policy import stored_policy
from finreason.tasks.choices import check_choices
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.models import challenge_champion, fit_model, fit_retriever
from finreason.tasks.remote import device_here
from finreason.tasks.summary import gate_summary, publish, question_summaries

DEFAULT_OPTIONS = TrainingOptions()


@named_flow("train {options.label} on {dataset}")
def train(
    options: TrainingOptions = DEFAULT_OPTIONS,
    dataset: DatasetName = "finqa",
    source: Source = "",
    force: Force = False,
    split: Splits = "both",
    promote: Promote = True,
    gate_tolerance: GateTolerance = None,
    require_significance: RequireSignificance = False,
) -> str:
    """Train an RMMANR variant, evaluate it, and promote it if it beats the champion on dev.

    Args:
        options: What to train, and how. Anything left at 0 or empty is the profile's own.
    """
    with run_context(force=force, device=options.device):
        check_choices(options, dataset, source)
        dataset = prepare_data(dataset, source)
        model_id = fit_model(dataset, with_start(options, dataset))
    evaluate(model_id, split=split, force=force, device=device_here(options.device))
    if promote:
        promote_best([model_id], dataset, gate_tolerance, require_significance)
    publish(*question_summaries([model_id], dataset), gate_summary())
    return model_id


@named_flow("train {options.label} on {dataset}", name="train")
def train_stage(options: TrainingOptions, dataset: DatasetName, force: Force = False) -> str:
    """The training stage of `pipeline`, `ablate` and `sweep`. To train one model, use `train`.

    Started by itself, it also scores the model on dev. It promotes nothing.

    Args:
        options: What to train, and how.
    """
    if flow_run.parent_flow_run_id is None:
        return train.fn(options, dataset, force=force, split="dev", promote=False)
    with run_context(force=force, device=options.device):
        return fit_model(dataset, options)


@named_flow("train the retriever on {dataset}")
def train_retriever(plan: list[TrainingOptions], dataset: str, force: bool) -> None:
    with run_context(force=force):
        fit_retriever(dataset, plan)


@named_flow("promote the best on {dataset}", name="promote")
def promote_best(
    model_ids: list[str], dataset: str, tolerance: float | None, require_significance: bool
) -> None:
    policy = stored_policy().changed(
        gate_tolerance=tolerance, require_significance=require_significance or None
    )
    challenge_champion(best_on_dev(model_ids, dataset), policy)
