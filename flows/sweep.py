from itertools import product
from typing import Annotated

from pydantic import Field, ValidationError

from finreason.core.errors import InputError
from finreason.core.example import names_in
from finreason.flows.branches import add_question_branches
from finreason.flows.parameters import DatasetName, Force, Source, Text
from finreason.flows.prepare_data import prepare_data
from finreason.flows.train import DEFAULT_OPTIONS
from finreason.models.families import family_of
from finreason.models.profiles import TrainingOptions
from finreason.registry.starting import with_start
from finreason.tasks.choices import check_choices
from finreason.tasks.dag import DAG_RUNNER, Stage, completed, running_dag
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.stage import recorded
from finreason.tasks.summary import publish, sweep_summary

MOST_MODELS = 100


@named_flow("sweep {options.variant} on {dataset}", task_runner=DAG_RUNNER)
def sweep(
    options: TrainingOptions = DEFAULT_OPTIONS,
    learning_rates: Annotated[Text, Field(description="Such as 1e-3, 2e-3. Empty: one.")] = "",
    seeds: Annotated[Text, Field(description="Such as 0, 1, 2. Empty: one.")] = "",
    dataset: DatasetName = "finqa",
    source: Source = "",
    force: Force = False,
) -> None:
    """Train a model for each learning rate and seed, and score it on dev. Nothing is promoted.

    Args:
        options: What the models share. Give a tag, to find them by in the `models` view.
    """
    with recorded(f"A sweep of {options.variant}") as run, running_dag() as dag:
        check_choices(options, dataset, source)
        cells = _cells(with_start(options, dataset), learning_rates, seeds)
        plan = [
            cell.model_copy(update={"variant": name})
            for cell in cells
            for name in (*family_of(cell.variant).parts, cell.variant)
        ]
        data = dag.add(Stage("prepare data", prepare_data), dataset=dataset, source=source)
        branches = add_question_branches(dag, plan, data, "dev", force)
        dag.wait()
        for name in completed([data]):
            run.describe(dataset=name, config={"tag": options.tag})
            model_ids = completed([own.evaluated for own in branches])
            publish(*(sweep_summary(model_ids, own) for own in names_in(name)))


def _cells(options: TrainingOptions, learning_rates: str, seeds: str) -> list[TrainingOptions]:
    rates = learning_rates.replace(",", " ").split() or [str(options.learning_rate)]
    numbers = seeds.replace(",", " ").split() or [str(options.seed)]
    if len(rates) * len(numbers) > MOST_MODELS:
        raise InputError(f"A sweep may have at most {MOST_MODELS} models. Give fewer values.")
    try:
        cells = [
            TrainingOptions.model_validate(
                options.model_dump() | {"learning_rate": rate, "seed": seed}
            )
            for rate, seed in product(rates, numbers)
        ]
    except ValidationError as error:
        raise InputError(
            f"{error.errors()[0]['input']!r} is no learning rate or seed. "
            "Give --learning-rates such as 1e-3, 2e-3, and --seeds such as 0, 1, 2."
        ) from None
    return list(dict.fromkeys(cells))
