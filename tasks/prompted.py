"""Tasks that put questions to a prompted language model. A key is never among their inputs."""

from collections.abc import Sequence

from finreason.core.example import Split
from finreason.models.prompted.settings import Prompting, Service
from finreason.registry.datasets import load_any_dataset
from finreason.registry.solvers import SolverName
from finreason.tasks.stage import Summary, recorded, stage


@stage
def prompt_and_score(
    prompting: Prompting,
    service: Service,
    dataset: str,
    splits: Sequence[Split],
    solver: SolverName,
    limit: int | None,
) -> str:
    """The id that the answers are stored under."""
    from finreason.stages.evaluation.prompted import evaluate_prompted

    with recorded(f"Evaluating {prompting.model} on {dataset} {' and '.join(splits)}") as run:
        questions = load_any_dataset(dataset)
        return evaluate_prompted(
            run, prompting, service, questions, splits, solver=solver, limit=limit
        )


@stage
def prompt_with_arithmetic(prompting: Prompting, service: Service, limit: int | None) -> str:
    from finreason.stages.evaluation.prompted import evaluate_prompted_arithmetic

    with recorded(f"Putting the arithmetic problems to {prompting.model}") as run:
        return evaluate_prompted_arithmetic(run, prompting, service, limit)


def reply_summaries(model_id: str) -> list[Summary]:
    """The last run's tolerant scores, apart from the strict ones, and what its requests came to."""
    last_run = """run_id = (
        select arg_max(run_id, commit_number) from runs where model_id = ? and status = 'completed'
    )"""
    tables = {
        "Tolerant accuracy: not the official metric": (
            "n, rounded_acc, scaled_acc from tolerant_accuracy"
        ),
        "Requests": "requests, cached, cut_off, refused, empty, too_long from language_model_usage",
        "Tokens and cost": (
            "prompt_tokens, reply_tokens, median_latency, cost, paid from language_model_usage"
        ),
    }
    return [
        Summary(title, f"select split, {columns} where {last_run}", [model_id])
        for title, columns in tables.items()
    ]
