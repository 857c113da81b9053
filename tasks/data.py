"""Tasks that read data: datasets, other systems' predictions and users' questions."""

from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.files import user_path
from finreason.core.settings import home
from finreason.stages.data.datasets import prepare_dataset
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
def answer_file(questions: str, model: str) -> None:
    from finreason.stages.answering.answers import answer_questions

    with recorded("Answering the questions") as run:
        answer_questions(run, on_worker(questions), model)


def on_worker(path: str) -> Path:
    """A run starts in a temporary folder, so a relative path is taken from the home folder."""
    found = home() / user_path(path)
    if is_deployed() and not (path and found.exists()):
        cause = f"The worker has no {found}" if path else "No file was named"
        raise InputError(f"{cause}. Give a whole path on the worker, or a path within {home()}.")
    return found
