"""Tasks that read data: datasets, other systems' predictions and users' questions."""

from dataclasses import asdict
from pathlib import Path

from prefect.artifacts import create_table_artifact

from finreason.core.files import user_path
from finreason.core.settings import home
from finreason.stages.datasets import prepare_dataset
from finreason.stages.scoring import score_file
from finreason.tasks.stage import is_deployed, recorded, stage


@stage
def fetch_and_validate(dataset: str, source: str) -> str:
    """The name of the dataset that was prepared."""
    if dataset == "auto" and is_deployed():
        dataset = "finqa"  # nobody is watching a worker for the notice that `sample` stands in
    location = source if not source or "://" in source else str(on_worker(source))
    with recorded("Fetching and validating the data") as run:
        return prepare_dataset(run, dataset, location or None).name


@stage
def score_predictions(predictions: str, gold: str, name: str) -> None:
    with recorded("Scoring the predictions") as run:
        gold_file = on_worker(gold) if gold else None
        score = score_file(run, on_worker(predictions), gold_file, name or None)
    counts = asdict(score)
    error_types = counts.pop("error_types")
    create_table_artifact([counts | error_types], "score", "Score")


@stage
def answer_file(questions: str, model: str) -> None:
    from finreason.stages.answers import answer_questions

    with recorded("Answering the questions") as run:
        answer_questions(run, on_worker(questions), model)


def on_worker(path: str) -> Path:
    """A run starts in a temporary folder, so a relative path is taken from the home folder."""
    return home() / user_path(path)
