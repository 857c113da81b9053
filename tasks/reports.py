"""Tasks on whole reports."""

from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.numbers import DecimalMark
from finreason.tasks.data import on_worker
from finreason.tasks.stage import recorded, stage


@stage
def fit_concepts(source: str, promote: bool) -> str:
    from finreason.stages.training.concepts import train_concepts

    if not source:
        raise InputError("Give --source a folder of filings with inline XBRL.")
    with recorded("Training the concept model") as run:
        return train_concepts(run, on_worker(source), promote)


@stage
def read_and_store(reports: str, decimal: DecimalMark | None, encoding: str | None) -> None:
    from finreason.registry.filings import report_files
    from finreason.stages.data.facts import store_facts

    paths: list[Path] = report_files([on_worker(reports)])
    with recorded("Storing the reports' facts") as run:
        store_facts(run, paths, decimal, encoding)
