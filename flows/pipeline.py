"""The whole DAG. Each stage is a run of its own, so a late failure loses no earlier stage."""

from prefect import flow

from finreason.flows.evaluate import evaluate
from finreason.flows.parameters import (
    ComputeDevice,
    DatasetName,
    Encoder,
    Force,
    Profile,
    Seed,
    Source,
    StartFrom,
)
from finreason.flows.prepare_data import prepare_data
from finreason.flows.synthesize_rules import synthesize_rules
from finreason.flows.train import offer, train
from finreason.flows.train_metarule import train_metarule
from finreason.models.profiles import TrainingOptions
from finreason.registry.starting import pipeline_plan
from finreason.stages.promotion import best_on_dev
from finreason.tasks.gpu_pool import train_on_gpu_pool
from finreason.tasks.stage import recorded
from finreason.tasks.summary import arithmetic_summary, publish, question_summaries


@flow
def pipeline(
    profile: Profile = "quick",
    dataset: DatasetName = "finqa",
    source: Source = "",
    encoder: Encoder = "",
    start_from: StartFrom = "",
    device: ComputeDevice = "auto",
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Validate the data, then train and evaluate both models. Finished stages are reused."""
    with recorded(f"The {profile} pipeline") as run:
        dataset = prepare_data(dataset, source, force)
        run.describe(dataset=dataset, seed=seed, config={"profile": profile})
        synthesize_rules(force)

        chosen = TrainingOptions(
            profile=profile, seed=seed, encoder=encoder, device=device, start_from=start_from
        )
        model_ids = []
        for options in pipeline_plan(chosen, dataset):
            model_id = train_on_gpu_pool(
                train, options.variant, options=options, dataset=dataset, force=force
            )
            evaluate(model_id, split="both", force=force)
            model_ids.append(model_id)
        offer(best_on_dev(model_ids, dataset))

        trained_id = train_on_gpu_pool(
            train_metarule, "metarulegpt", profile=profile, seed=seed, device=device, force=force
        )
        evaluated_id = evaluate(trained_id, profile=profile, force=force)

        publish(*question_summaries(model_ids, dataset), arithmetic_summary(evaluated_id))
