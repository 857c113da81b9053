"""The whole DAG. Each stage is a run of its own, so a late failure loses no earlier stage."""

from typing import Any

from finreason.core.example import names_in
from finreason.flows.branches import (
    add_arithmetic_branch,
    add_champion_test,
    add_filings_branch,
    add_question_branches,
)
from finreason.flows.parameters import (
    ComputeDevice,
    DatasetName,
    Encoder,
    Force,
    GateTolerance,
    Processes,
    Profile,
    Promote,
    RequireSignificance,
    Seed,
    Source,
    Splits,
    StartFrom,
    Variants,
)
from finreason.flows.prepare_data import prepare_data
from finreason.flows.train import promote_best
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import has_test_split
from finreason.registry.starting import is_for_the_finder, is_own_dataset, pipeline_plan
from finreason.tasks.choices import check_choices
from finreason.tasks.dag import DAG_RUNNER, Node, Stage, completed, running_dag
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.stage import recorded
from finreason.tasks.summary import arithmetic_summary, gate_summary, publish, question_summaries


@named_flow("{profile} pipeline on {dataset}", task_runner=DAG_RUNNER)
def pipeline(
    profile: Profile = "quick",
    dataset: DatasetName = "finqa",
    source: Source = "",
    encoder: Encoder = "",
    start_from: StartFrom = "",
    device: ComputeDevice = "auto",
    seed: Seed = 0,
    force: Force = False,
    variants: Variants = "",
    split: Splits = "both",
    promote: Promote = True,
    processes: Processes = 1,
    gate_tolerance: GateTolerance = None,
    require_significance: RequireSignificance = False,
) -> None:
    """Validate the data, then train and evaluate the models. Finished stages are reused."""
    chosen = TrainingOptions(
        profile=profile,
        seed=seed,
        encoder=encoder,
        device=device,
        start_from=start_from,
        processes=processes,
    )
    gate: dict[str, Any] = {
        "tolerance": gate_tolerance,
        "require_significance": require_significance,
    }
    with recorded(f"The {profile} pipeline") as run, running_dag() as dag:
        check_choices(chosen, dataset, source, may_train_finder=True)
        scored: list[tuple[Node, list[Node]]] = []  # each branch's dataset and evaluated models

        def offer(name: str, data: Node, evaluated: list[Node]) -> list[Node]:
            scored.append((data, evaluated))
            stage = Stage(f"promote the {name}", promote_best)
            return (
                [dag.add(stage, model_ids=evaluated, dataset=data, **gate)]
                if promote
                else evaluated
            )

        if not is_for_the_finder(dataset):
            plan = pipeline_plan(chosen, dataset, variants.replace(",", " ").split())
            stage = Stage("prepare data", prepare_data)
            data = dag.add(stage, dataset=dataset, source=source, force=force)
            questions = add_question_branches(dag, plan, data, split, force)
            chosen_on_dev = offer("best", data, [branch.evaluated for branch in questions])
            if split == "both" and any(map(has_test_split, names_in(dataset))):
                add_champion_test(dag, plan, data, after=chosen_on_dev)
        arithmetic = None if is_own_dataset(dataset) else add_arithmetic_branch(dag, chosen, force)
        if is_for_the_finder(dataset) or not is_own_dataset(dataset):
            filings = add_filings_branch(dag, chosen, dataset, split, force)
            offer("finder", filings.data, [filings.evaluated])
        dag.wait()

        summaries = []
        for name in completed([scored[0][0]]):
            run.describe(dataset=name, seed=seed, config={"profile": profile})
        for data, evaluated in scored:
            for name in completed([data]):
                summaries += question_summaries(completed(evaluated), name)
        if arithmetic and completed([arithmetic.evaluated]):
            trained_id, evaluated_id = completed(arithmetic)
            summaries.append(arithmetic_summary(evaluated_id, trained_id))
        publish(*summaries, gate_summary())
