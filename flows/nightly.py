import logging
from typing import Annotated

from prefect import flow
from prefect.states import Completed, State
from pydantic import Field

from finreason.core.errors import FinreasonError
from finreason.models.profiles import ProfileName
from finreason.registry.models import Kind
from finreason.stages.nightly import has_champions_data
from finreason.tasks import nightly as tasks
from finreason.tasks.stage import recorded
from finreason.tasks.summary import nightly_summary, publish

logger = logging.getLogger(__name__)

_NO_MODEL = (
    "Only arithmetic was checked: no model has been trained on FinQA here. "
    "Run `finreason run`, or `pipeline` in the UI."
)

Tolerance = Annotated[
    float, Field(ge=0, le=1, description="The fall in dev accuracy to overlook: 0.01 is one point.")
]
ProblemsProfile = Annotated[
    ProfileName, Field(description="Sets the number of fresh arithmetic problems: smoke has few.")
]


@flow(
    flow_run_name="nightly check", on_failure=[tasks.emit_failure], on_crashed=[tasks.emit_failure]
)
def nightly(tolerance: Tolerance = 0.0, profile: ProblemsProfile = "quick") -> State[None]:
    """Check the data and the champions, compact the warehouse and rebuild the report."""
    tasks.cancel_missed_runs()
    has_model = has_champions_data()
    subjects: list[Kind] = ["finqa", "arithmetic"] if has_model else ["arithmetic"]
    with recorded("The nightly run"):
        faults = []
        for subject in subjects:
            try:
                nightly_check(subject, tolerance, profile)
            except FinreasonError as fault:
                faults.append(str(fault))
        tasks.compact_and_report()
        publish(nightly_summary())
        if faults:
            raise FinreasonError("\n".join(faults))
    if not has_model:
        logger.warning(_NO_MODEL)
    return Completed(message="All is well." if has_model else _NO_MODEL)


@flow(flow_run_name="check {subject}")
def nightly_check(subject: Kind, tolerance: float, profile: ProfileName) -> None:
    """A run of its own, so that its results are stored even when they fail the nightly run."""
    if subject == "finqa":
        tasks.check_questions(tolerance)
    else:
        tasks.check_arithmetic(profile)
