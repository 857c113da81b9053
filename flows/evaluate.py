"""Scoring a stored model: on a dataset's questions, or on arithmetic."""

from typing import Annotated

from pydantic import Field

from finreason.core.context import run_context
from finreason.core.errors import InputError
from finreason.core.example import names_in
from finreason.flows.evaluate_prompted import evaluate_prompted
from finreason.flows.parameters import (
    ComputeDevice,
    DatasetNames,
    Force,
    Limit,
    Model,
    ScoredSplit,
    Solver,
    Source,
    splits_of,
)
from finreason.flows.prepare_data import prepared
from finreason.models.checkpoint import read_manifest
from finreason.models.profiles import ProfileName
from finreason.models.prompted.settings import is_language_model
from finreason.registry.datasets import dataset_names, has_test_split
from finreason.registry.models import (
    CHAMPION,
    champion_id,
    find_any_model,
    find_model,
    kind_of,
    kind_scored_on,
)
from finreason.registry.trained_pages import learned_from
from finreason.stages.evaluation.models import Facts
from finreason.tasks.arithmetic import solve_test_sets
from finreason.tasks.evaluation import predict_and_score
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.stage import recorded
from finreason.tasks.summary import arithmetic_summary, publish, question_summaries


@named_flow("evaluate {model}")
def evaluate(
    model: Model = "champion",
    dataset: DatasetNames = "",
    source: Source = "",
    split: ScoredSplit = "dev",
    facts: Facts = "retrieved",
    solver: Solver = "float",
    limit: Limit = 0,
    device: ComputeDevice = "auto",
    force: Force = False,
) -> str:
    """Score a stored model on a dataset's questions.

    Other models get their usual settings here: `evaluate-arithmetic` and `evaluate-prompted` have
    the rest.

    Args:
        dataset: finqa, tatqa, sample, your own, or several. Empty: what the model learned from.
        facts: Gold facts show what retrieval's mistakes cost. Only retrieved facts give a result.
    """
    if is_language_model(model):
        if facts == "gold":
            raise InputError("A language model is never given gold facts. Leave out --facts.")
        return evaluate_prompted.fn(
            model, dataset, source, split, solver, limit, device=device, force=force
        )
    if model == CHAMPION and kind_scored_on(dataset) == "filings":
        model = champion_id("filings")
    manifest = read_manifest(find_any_model(model))
    if kind_of(manifest) == "arithmetic":
        return evaluate_arithmetic.fn(model, device=device, force=force)
    first, *others = learned_from(manifest)  # only the first is worth a download unasked
    default = ",".join([first, *(name for name in others if name in dataset_names())])
    names = names_in(prepared(dataset, source, default))
    if split == "test":
        names = [*filter(has_test_split, names)] or names
    if len(names) > 1:  # a run records one dataset, so each has its own
        with recorded(f"Evaluating {model} on {' and '.join(names)}") as run:
            run.describe(model_id=manifest.model_id, model_hash=manifest.model_hash)
            for name in names:
                evaluate(model, name, "", split, facts, solver, limit, device, force)
    else:
        with run_context(force=force, device=device):
            predict_and_score(model, names[0], splits_of(split), facts, solver, limit or None)
    publish(*question_summaries([manifest.model_id], ",".join(names), facts, solver))
    return manifest.model_id


@named_flow("evaluate {model}")
def evaluate_arithmetic(
    model: Model = "metarulegpt",
    profile: Annotated[
        ProfileName, Field(description="smoke asks a few short problems, the others all of them.")
    ] = "quick",
    device: ComputeDevice = "auto",
    force: Force = False,
) -> str:
    """Score MetaRuleGPT, or one of its controls, on the arithmetic test sets."""
    asked_for = read_manifest(find_model(model, "arithmetic")).model_id
    with run_context(force=force, device=device):
        model_id = solve_test_sets(model, profile)
    publish(arithmetic_summary(model_id, asked_for))
    return model_id
