"""The nightly run's tasks, and the event that it emits when it fails."""

from datetime import UTC, datetime
from typing import Any

from prefect import Flow, get_client
from prefect.client.schemas.filters import FlowRunFilter
from prefect.client.schemas.objects import FlowRun, State
from prefect.events import emit_event
from prefect.runtime import deployment
from prefect.states import Cancelled

from finreason.models.profiles import ProfileName
from finreason.stages import nightly as _nightly
from finreason.tasks.stage import recorded, stage, this_run_id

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


@stage
def check_questions(tolerance: float) -> None:
    with recorded("Revalidating the data and re-evaluating the champion") as run:
        _nightly.reevaluate_champion(run)
    _nightly.judge_champion(this_run_id(), tolerance)


@stage
def check_arithmetic(profile: ProfileName) -> None:
    with recorded("Rechecking MetaRuleGPT's certificate and trying fresh problems") as run:
        _nightly.retry_arithmetic(run, profile)
    _nightly.judge_arithmetic(this_run_id())


@stage
def compact_and_report() -> None:
    from finreason.stages.report import write_report
    from finreason.warehouse.compaction import compact

    compact()
    write_report()


def emit_failure(flow: Flow[..., Any], flow_run: FlowRun, state: State[Any]) -> None:
    emit_event(
        FAILURE_EVENT,
        resource={
            "prefect.resource.id": f"prefect.flow-run.{flow_run.id}",
            "prefect.resource.name": flow_run.name,
        },
        payload={"cause": (state.message or "").rpartition("FinreasonError: ")[-1]},
    )
