from prefect import flow

from finreason.core.context import run_context
from finreason.flows.parameters import DatasetName, Force, Source
from finreason.tasks.data import fetch_and_validate
from finreason.tasks.summary import publish, quality_summary


@flow(flow_run_name="prepare {dataset}")
def prepare_data(dataset: DatasetName = "finqa", source: Source = "", force: Force = False) -> str:
    """Fetch FinQA or another dataset, validate it and quarantine its bad training rows."""
    with run_context(force=force):
        name = fetch_and_validate(dataset, source)
    publish(quality_summary(name))
    return name
