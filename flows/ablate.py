from typing import Annotated

from prefect import flow
from pydantic import Field

from finreason.flows.evaluate import evaluate
from finreason.flows.parameters import ComputeDevice, DatasetName, Encoder, Force, Profile, Source
from finreason.flows.prepare_data import prepare_data
from finreason.flows.train import train
from finreason.models.profiles import TrainingOptions
from finreason.stages.ablation import ablation_cells
from finreason.tasks.gpu_pool import spread_over_gpu_pool
from finreason.tasks.stage import recorded
from finreason.tasks.summary import ablation_summary, publish


@flow
def ablate(
    profile: Profile = "quick",
    dataset: DatasetName = "finqa",
    source: Source = "",
    seeds: Annotated[int, Field(ge=1, le=100)] = 2,
    encoder: Encoder = "",
    device: ComputeDevice = "auto",
    force: Force = False,
) -> None:
    """Train every cell of the paper's ablations and score it on dev. Finished cells are skipped.

    Args:
        seeds: How many seeds each of the four variants gets. The other cells get one.
    """
    with recorded(f"The {profile} ablations") as run:
        dataset = prepare_data(dataset, source)
        run.describe(dataset=dataset, config={"profile": profile, "seeds": seeds})
        base = TrainingOptions(profile=profile, encoder=encoder, device=device)
        jobs = {
            _cell_name(cell): {"options": cell, "dataset": dataset, "force": force}
            for cell in ablation_cells(base, seeds)
        }
        model_ids = []
        for model_id in spread_over_gpu_pool(train, jobs):
            evaluate(model_id, force=force)
            model_ids.append(model_id)
        publish(ablation_summary(model_ids, dataset, profile))


def _cell_name(cell: TrainingOptions) -> str:
    """Such as `manr heads=8`: whatever sets the cell apart from the others."""
    settings = cell.model_dump(
        exclude={"variant", "profile", "encoder", "device"}, exclude_defaults=True
    )
    return " ".join([cell.variant, *(f"{name}={value}" for name, value in settings.items())])
