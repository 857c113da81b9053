"""The nightly run's tasks, and the event that it emits when it fails."""

import logging
from datetime import UTC, datetime
from typing import Any

from prefect import Flow, get_client
from prefect.artifacts import create_markdown_artifact
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State
from prefect.events import emit_event
from prefect.runtime import deployment
from prefect.runtime import flow_run as this_run
from prefect.states import Cancelled

from finreason.models.profiles import ProfileName
from finreason.stages.promotion import nightly as _nightly
from finreason.stages.promotion.policy import stored_policy
from finreason.tasks.stage import recorded, stage, this_run_id
from finreason.tasks.summary import nightly_summary, plain_text, publish

logger = logging.getLogger(__name__)

FAILURE_EVENT = "finreason.nightly.failed"


def cancel_missed_runs() -> None:
    """This run stands for every other that was due while no worker was on."""
    if deployment.id is None:
        return
    overdue = FlowRunFilter.model_validate(
        {
            "deployment_id": {"any_": [deployment.id]},
            "state": {"type": {"any_": ["SCHEDULED"]}},
            "expected_start_time": {"before_": datetime.now(UTC)},
        }
    )
    with get_client(sync_client=True) as client:
        for run in client.read_flow_runs(flow_run_filter=overdue):
            client.set_flow_run_state(run.id, Cancelled(message="Another nightly run stood in."))


def check_name() -> str:
    return f"check {this_run.parameters['dataset'] or 'arithmetic'}"


@stage
def check_questions(dataset: str, tolerance: float | None) -> str:
    with recorded(f"Revalidating {dataset} and re-evaluating the champion") as run:
        _nightly.reevaluate_champion(run, dataset)
    return _nightly.judge_champion(
        this_run_id(), stored_policy().changed(nightly_tolerance=tolerance)
    )


@stage
def check_arithmetic(profile: ProfileName) -> str:
    with recorded("Rechecking MetaRuleGPT's certificate and trying fresh problems") as run:
        _nightly.retry_arithmetic(run, profile)
    return _nightly.judge_arithmetic(this_run_id())


@stage
def compact_and_report() -> str:
    from finreason.stages.evaluation.results_page import write_results_page
    from finreason.warehouse.compaction import compact

    compact()
    write_results_page()
    return "Every file of the warehouse is intact."


def publish_verdict(verdict: str, is_failure: bool) -> None:
    create_markdown_artifact(plain_text(verdict), "verdict", plain_text(verdict))
    if is_failure:  # its error says the same
        publish(nightly_summary())
    else:
        logger.info("%s", verdict)


def emit_failure(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    emit_event(
        FAILURE_EVENT,
        resource={
            "prefect.resource.id": f"prefect.flow-run.{flow_run.id}",
            "prefect.resource.name": flow_run.name,
        },
        payload={"cause": (state.message or "").rpartition("FinreasonError: ")[-1]},
    )
