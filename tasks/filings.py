"""Tasks for the models behind `ask`: the reader, the finder and the judge."""

from finreason.models.profiles import ProfileName
from finreason.registry.datasets import load_report_dataset
from finreason.tasks.data import on_worker
from finreason.tasks.stage import recorded, stage


@stage
def fetch_and_validate_filings(dataset: str, source: str) -> str:
    """The name of the dataset that was prepared."""
    from finreason.stages.data.filing_questions import prepare_report_questions

    location = source if not source or "://" in source else str(on_worker(source))
    with recorded("Fetching the filings and validating their questions") as run:
        return prepare_report_questions(run, dataset, location or None).name


@stage
def fit_filings(dataset: str, profile: ProfileName, seed: int, start_from: str) -> str:
    """The id of the model."""
    from finreason.stages.training.filings import train_filings

    with recorded(f"Training the finder and the judge on {dataset} ({profile})") as run:
        return train_filings(run, load_report_dataset(dataset), profile, seed, start_from)
