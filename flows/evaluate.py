from typing import Annotated, Literal

from prefect import flow
from prefect.runtime import flow_run
from pydantic import Field

from finreason.core.context import run_context
from finreason.core.example import Split
from finreason.flows.parameters import ComputeDevice, Force, Model, Source, Text
from finreason.flows.prepare_data import prepare_data
from finreason.models.checkpoint import read_manifest
from finreason.models.profiles import ProfileName
from finreason.registry.datasets import dataset_names
from finreason.registry.models import find_any_model, kind_of
from finreason.registry.solvers import SolverName
from finreason.stages.evaluation import Facts
from finreason.tasks.arithmetic import solve_test_sets
from finreason.tasks.evaluation import predict_and_score
from finreason.tasks.summary import arithmetic_summary, publish, question_summaries


@flow(flow_run_name="evaluate {model}")
def evaluate(
    model: Model = "champion",
    dataset: Text = "",
    source: Source = "",
    split: Literal["dev", "test", "both"] = "dev",
    facts: Facts = "retrieved",
    solver: SolverName = "float",
    profile: ProfileName = "quick",
    fast: bool = False,
    force: Force = False,
    device: ComputeDevice = "auto",
    limit: Annotated[int, Field(ge=0)] = 0,
) -> str:
    """Score a stored model: on a dataset's questions, or on the arithmetic test sets.

    The dataset, source, split, facts and solver apply only to a model for questions.

    Args:
        dataset: finqa, sample or a dataset of your own. Empty: the one that the model learned from.
        split: Choose between models on dev, and keep test for reporting.
        facts: Gold facts show what retrieval's mistakes cost. Only retrieved facts give a result.
        solver: What executes the programs: floating point, or MetaRuleGPT.
        profile: For an arithmetic model: smoke asks a few short problems, the others all of them.
        fast: For an arithmetic model: use rule set 1, in which a script picks each rule.
        limit: Ask only the first so many questions, and label the result a part. 0: all.
    """
    manifest = read_manifest(find_any_model(model))
    if kind_of(manifest) == "arithmetic":
        with run_context(force=force, device=device):
            model_id = solve_test_sets(model, profile, fast)
        publish(arithmetic_summary(model_id, manifest.model_id))
        return model_id
    dataset = _prepared(dataset, source, default=manifest.dataset)
    splits: list[Split] = ["dev", "test"] if split == "both" else [split]
    with run_context(force=force, device=device):
        predict_and_score(model, dataset, splits, facts, solver, limit or None)
    publish(*question_summaries([manifest.model_id], dataset, facts, solver))
    return manifest.model_id


def _prepared(dataset: str, source: str, default: str) -> str:
    """A public dataset that a person names is checked against its source; a parent has done so."""
    name = dataset or ("finqa" if source else default)
    is_asked_for = dataset in ("finqa", "sample") and flow_run.parent_flow_run_id is None
    if source or is_asked_for or name not in dataset_names():
        return prepare_data(name, source)
    return name
