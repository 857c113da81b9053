from prefect.runtime import flow_run

from finreason.core.context import run_context
from finreason.flows.parameters import DatasetName, Force, Source
from finreason.registry.datasets import dataset_names
from finreason.tasks.data import fetch_and_validate
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.summary import publish, quality_summary


@named_flow("prepare {dataset}")
def prepare_data(dataset: DatasetName = "finqa", source: Source = "", force: Force = False) -> str:
    """Fetch FinQA or another dataset, validate it and quarantine its bad training rows."""
    with run_context(force=force):
        name = fetch_and_validate(dataset, source)
    publish(quality_summary(name))
    return name


def prepared(dataset: str, source: str, default: str) -> str:
    """A public dataset that a person names is checked against its source; a parent has done so."""
    name = dataset or ("finqa" if source else default)
    is_asked_for = dataset in ("finqa", "sample") and flow_run.parent_flow_run_id is None
    if source or is_asked_for or name not in dataset_names():
        return prepare_data(name, source)
    return name
