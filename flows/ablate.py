from typing import Annotated

from pydantic import Field

from finreason.core.example import names_in
from finreason.flows.branches import add_question_branches
from finreason.flows.parameters import (
    ComputeDevice,
    DatasetName,
    Encoder,
    Force,
    Processes,
    Profile,
    Source,
)
from finreason.flows.prepare_data import prepare_data
from finreason.models.profiles import TrainingOptions
from finreason.stages.training.ablation import ablation_cells
from finreason.tasks.choices import check_choices
from finreason.tasks.dag import DAG_RUNNER, Stage, completed, running_dag
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.stage import recorded
from finreason.tasks.summary import ablation_summary, publish


@named_flow("{profile} ablations on {dataset}", task_runner=DAG_RUNNER)
def ablate(
    profile: Profile = "quick",
    dataset: DatasetName = "finqa",
    source: Source = "",
    seeds: Annotated[int, Field(ge=1, le=100)] = 2,
    encoder: Encoder = "",
    device: ComputeDevice = "auto",
    force: Force = False,
    processes: Processes = 1,
) -> None:
    """Train every cell of the paper's ablations and score it on dev. Finished cells are skipped.

    Args:
        seeds: How many seeds each of the four variants gets. The other cells get one.
    """
    base = TrainingOptions(profile=profile, encoder=encoder, device=device, processes=processes)
    with recorded(f"The {profile} ablations") as run, running_dag() as dag:
        check_choices(base, dataset, source)
        data = dag.add(Stage("prepare data", prepare_data), dataset=dataset, source=source)
        branches = add_question_branches(dag, ablation_cells(base, seeds), data, "dev", force)
        dag.wait()
        for name in completed([data]):
            run.describe(dataset=name, config={"profile": profile, "seeds": seeds})
            model_ids = completed([branch.evaluated for branch in branches])
            publish(*(ablation_summary(model_ids, own, profile) for own in names_in(name)))
