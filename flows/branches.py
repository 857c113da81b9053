"""The branches that `pipeline` and `ablate` are made of."""

from collections.abc import Sequence
from typing import NamedTuple

from finreason.core.report_example import SAMPLE_FILINGS
from finreason.flows.evaluate import evaluate, evaluate_arithmetic
from finreason.flows.prepare_data import prepare_filings
from finreason.flows.synthesize_rules import synthesize_rules
from finreason.flows.train import train_retriever, train_stage
from finreason.flows.train_finder import train_finder_stage
from finreason.flows.train_metarule import train_metarule_stage
from finreason.models.families import family_of
from finreason.models.profiles import TrainingOptions, resolve_recipe
from finreason.models.rmmanr.config import RANDOM_ENCODER
from finreason.registry.starting import is_for_the_finder
from finreason.tasks.dag import Dag, Node, Stage
from finreason.tasks.remote import device_here, gpu_deployment, trains_through_store


class Branch(NamedTuple):
    trained: Node  # gives the model's id
    evaluated: Node


class FilingsBranch(NamedTuple):
    data: Node  # gives the dataset's name
    evaluated: Node


def add_question_branches(
    dag: Dag, plan: Sequence[TrainingOptions], data: Node, split: str, force: bool
) -> list[Branch]:
    """The shared retriever, then the training and evaluation of each model, after its parts."""
    # A fine-tuned model keeps its base's retriever.
    retrieving = [
        own for own in plan if family_of(own.variant).has_retriever and not own.start_from
    ]
    retriever = []
    if retrieving:
        stage = Stage("train retriever", train_retriever)
        retriever = [dag.add(stage, plan=retrieving, dataset=data, force=force)]
    trained: dict[str, Node] = {}
    for options in plan:
        family = family_of(options.variant)
        parts = [trained[options.model_copy(update={"variant": p}).label] for p in family.parts]
        fills_gpu = _has_pretrained_encoder(options) and options.profile in ("gpu", "paper")
        trained[options.label] = dag.add(
            Stage(
                f"train {options.label}",
                train_stage,
                gpu_deployment("train-stage"),
                fills_gpu and not trains_through_store(),
            ),
            after=parts or (retriever if options in retrieving else []),
            options=options,
            dataset=data,
            force=force,
        )
    branches = []
    for options in plan:
        pool = gpu_deployment("evaluate-gpu") if _has_pretrained_encoder(options) else None
        stage, model = Stage(f"evaluate {options.label}", evaluate, pool), trained[options.label]
        device = device_here(options.device)
        evaluated = dag.add(stage, model=model, split=split, device=device, force=force)
        branches.append(Branch(model, evaluated))
    return branches


def add_champion_test(
    dag: Dag, plan: Sequence[TrainingOptions], data: Node, after: Sequence[Node]
) -> None:
    """So that the test leaderboard has the champion, even when no new model displaced it."""
    pool = gpu_deployment("evaluate-gpu") if any(map(_has_pretrained_encoder, plan)) else None
    stage, device = Stage("evaluate the champion", evaluate, pool), device_here(plan[0].device)
    dag.add(stage, after=after, model="champion", dataset=data, split="test", device=device)


def add_arithmetic_branch(dag: Dag, options: TrainingOptions, force: bool) -> Branch:
    shared = {"profile": options.profile, "force": force}
    rules = dag.add(Stage("synthesize rules", synthesize_rules), force=force)
    trained = dag.add(
        Stage("train metarulegpt", train_metarule_stage, gpu_deployment("train-metarule-stage")),
        after=[rules],
        seed=options.seed,
        device=options.device,
        **shared,
    )
    stage = Stage("evaluate metarulegpt", evaluate_arithmetic)
    return Branch(trained, dag.add(stage, after=[rules], model=trained, **shared))


def add_filings_branch(
    dag: Dag, options: TrainingOptions, dataset: str, split: str, force: bool
) -> FilingsBranch:
    """Beside FinQA it trains on our questions about filings, and beside the sample on a sample."""
    start_from = options.start_from if is_for_the_finder(dataset) else ""
    if not is_for_the_finder(dataset):
        dataset = SAMPLE_FILINGS if dataset == "sample" or options.profile == "smoke" else "auto"
    stage = Stage("prepare filings", prepare_filings)
    data = dag.add(stage, dataset=dataset, source="", force=force)
    trained = dag.add(
        Stage("train finder", train_finder_stage, gpu_deployment("train-finder-stage")),
        profile=options.profile,
        dataset=data,
        seed=options.seed,
        start_from=start_from,
        force=force,
    )
    stage = Stage("evaluate finder", evaluate)
    return FilingsBranch(data, dag.add(stage, model=trained, split=split, force=force))


def _has_pretrained_encoder(options: TrainingOptions) -> bool:
    has_encoder = "rmmanr" in family_of(options.variant).recipe
    return has_encoder and resolve_recipe(options).rmmanr.encoder != RANDOM_ENCODER
