"""Puts a split's questions to a stored model, and records every answer."""

import logging
from collections.abc import Sequence
from typing import Literal

from finreason.core.context import is_forced
from finreason.core.errors import InputError
from finreason.core.example import Dataset, Split
from finreason.models.checkpoint import open_checkpoint
from finreason.registry.models import find_model
from finreason.registry.solvers import SolverName, open_engine
from finreason.stages.scoring import record_predictions
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import Run

Facts = Literal["retrieved", "gold"]

logger = logging.getLogger(__name__)


def evaluate_model(
    run: Run,
    model_id: str,
    dataset: Dataset,
    splits: Sequence[Split] = ("dev",),
    *,
    facts: Facts = "retrieved",
    solver: SolverName = "float",
) -> dict[Split, float]:
    """The execution accuracy on each split. Unless forced, a stored one is reused."""
    if empty := [split for split in splits if not dataset.splits.get(split)]:
        raise InputError(f"{dataset.name} has no {empty[0]} questions. Choose another --split.")
    folder = find_model(model_id, "finqa")
    manifest = open_checkpoint(folder)
    run.describe(
        config={"splits": list(splits), "facts": facts, "solver": solver},
        seed=manifest.seed,
        dataset=dataset.name,
        data_hash=dataset.content_hash,
        data_is_official=dataset.is_official,
        model_id=manifest.model_id,
        model_hash=manifest.model_hash,
    )
    key = [
        manifest.model_id,
        manifest.model_hash,
        dataset.name,
        dataset.content_hash,
        facts,
        solver,
    ]
    accuracies = (
        {} if is_forced() else {row["split"]: row["exe_acc"] for row in fetch(_STORED, key)}
    )
    wanted = [split for split in dict.fromkeys(splits) if split not in accuracies]
    if not wanted:
        logger.info("Reusing the stored evaluation of %s.", manifest.model_id)
        return {split: accuracies[split] for split in splits}
    from finreason.models.predictor import Predictor

    predictor, engine = Predictor.load(folder), open_engine(solver)
    for split in wanted:
        examples = dataset.splits[split]
        predictions = predictor.predict(
            [example.question for example in examples],
            gold_facts=[example.gold for example in examples] if facts == "gold" else None,
        )
        accuracies[split] = record_predictions(
            run,
            model_id=manifest.model_id,
            system=manifest.system,
            profile=manifest.profile,
            dataset=dataset,
            split=split,
            facts=facts,
            predictions=predictions,
            engine=engine,
            solver=solver,
        )
    return {split: accuracies[split] for split in splits}


# A run that evaluates two models is described by the second, so its own id must match too.
_STORED = """
    select leaderboard.split, leaderboard.exe_acc
    from leaderboard join runs using (run_id, model_id, dataset)
    where model_id = ? and runs.model_hash = ? and dataset = ? and runs.data_hash = ?
        and facts = ? and solver = ? and (is_latest or solver != 'float')
    order by runs.finished_at
"""
