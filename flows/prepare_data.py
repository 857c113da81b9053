from prefect.runtime import flow_run

from finreason.core.context import run_context
from finreason.core.example import names_in
from finreason.core.report_example import OUR_REPORT_DATASETS
from finreason.flows.parameters import DatasetName, Force, Source
from finreason.registry.datasets import dataset_names, is_built_in
from finreason.registry.starting import is_for_the_finder
from finreason.tasks.data import fetch_and_validate
from finreason.tasks.filings import fetch_and_validate_filings
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.stage import recorded
from finreason.tasks.summary import publish, quality_summary


@named_flow("prepare {dataset}")
def prepare_data(dataset: DatasetName = "finqa", source: Source = "", force: Force = False) -> str:
    """Fetch FinQA or other datasets, validate each and quarantine its bad training rows."""
    prepare = fetch_and_validate_filings if is_for_the_finder(dataset) else fetch_and_validate
    if len(names_in(dataset)) > 1:
        names = _prepare_each(names_in(dataset), source, force)
    else:
        with run_context(force=force):
            names = [prepare(dataset, source)]
    publish(*map(quality_summary, names))
    return ",".join(names)


def _prepare_each(names: list[str], source: str, force: bool) -> list[str]:
    """A run records one dataset, so each has its own. The sample is not mixed in unasked."""
    names = sorted({"finqa" if name == "auto" else name for name in names})
    sourced = next((name for name in ("finqa", "tatqa") if name in names), names[0])
    with recorded(f"Preparing {' and '.join(names)}"):
        return [prepare_data(name, source if name == sourced else "", force) for name in names]


@named_flow("prepare the questions of {dataset}")
def prepare_filings(dataset: str, source: str, force: bool) -> str:
    with run_context(force=force):
        name = fetch_and_validate_filings(dataset, source)
    publish(quality_summary(name))
    return name


def prepared(dataset: str, source: str, default: str) -> str:
    """A public dataset that a person names is checked against its source; a parent has done so."""
    name = dataset or ("finqa" if source else default)
    is_public = dataset in OUR_REPORT_DATASETS or any(map(is_built_in, names_in(dataset)))
    is_asked_for = is_public and flow_run.parent_flow_run_id is None
    if source or is_asked_for or not set(names_in(name)).issubset(dataset_names()):
        return prepare_data(name, source)
    return name
