"""Training the models behind `ask`, on our questions about filings or on a team's corrections."""

from typing import Annotated

from prefect.runtime import flow_run
from pydantic import Field

from finreason.core.context import run_context
from finreason.core.report_example import OUR_QUESTIONS, SAMPLE_FILINGS
from finreason.flows.evaluate import evaluate
from finreason.flows.parameters import Force, Profile, Promote, Seed, Splits, StartFrom, Text
from finreason.flows.prepare_data import prepare_filings
from finreason.flows.train import promote_best
from finreason.registry.starting import check_filings_choices
from finreason.tasks.filings import fit_filings
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.summary import gate_summary, publish, question_summaries

Questions = Annotated[
    Text,
    Field(description=f"{OUR_QUESTIONS}, {SAMPLE_FILINGS} (synthetic), or yours on whole reports."),
]
Filings = Annotated[
    Text,
    Field(description="A folder or mirror URL. Empty: FINREASON_FILINGS, or the download."),
]

_COUNTERPARTS = {"finqa": OUR_QUESTIONS, "sample": SAMPLE_FILINGS}


@named_flow("train the finder on {dataset}")
def train_finder(
    profile: Profile = "quick",
    dataset: Questions = OUR_QUESTIONS,
    source: Filings = "",
    seed: Seed = 0,
    start_from: StartFrom = "",
    split: Splits = "both",
    promote: Promote = True,
    force: Force = False,
) -> str:
    """Train the finder and the judge, evaluate `ask` with them, and promote them if they pass."""
    dataset = _COUNTERPARTS.get(dataset, dataset)
    check_filings_choices(dataset, start_from)
    dataset = prepare_filings(dataset, source, force)
    with run_context(force=force):
        model_id = fit_filings(dataset, profile, seed, start_from)
    evaluate(model_id, split=split)
    if promote:
        promote_best([model_id], dataset, None, False)
    publish(*question_summaries([model_id], dataset), gate_summary())
    return model_id


@named_flow("train the finder on {dataset}", name="train-finder")
def train_finder_stage(
    profile: Profile,
    dataset: Questions,
    seed: Seed = 0,
    start_from: StartFrom = "",
    force: Force = False,
) -> str:
    """The finder's stage of `pipeline`. Started by itself, it is `train-finder`."""
    if flow_run.parent_flow_run_id is None:
        return train_finder.fn(profile, dataset, seed=seed, start_from=start_from, force=force)
    with run_context(force=force):
        return fit_filings(dataset, profile, seed, start_from)
