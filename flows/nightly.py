from collections.abc import Callable
from functools import partial
from typing import Annotated

from prefect.states import Completed, State
from pydantic import Field

from finreason.core.errors import FinreasonError
from finreason.flows.parameters import NIGHTLY_HELP
from finreason.models.profiles import ProfileName
from finreason.registry.versions import watched_names
from finreason.stages.promotion.nightly import nightly_datasets
from finreason.tasks import nightly as tasks
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.stage import recorded
from finreason.tasks.summary import nightly_summary, publish

_NO_MODEL = (
    "Only arithmetic was checked: no model has been trained on FinQA here. "
    "Run `finreason run`, or `pipeline` in the UI."
)

Tolerance = Annotated[float | None, Field(ge=0, le=1, description=NIGHTLY_HELP)]
ProblemsProfile = Annotated[
    ProfileName, Field(description="Sets the number of fresh arithmetic problems: smoke has few.")
]


@named_flow("nightly check", on_failure=[tasks.emit_failure], on_crashed=[tasks.emit_failure])
def nightly(tolerance: Tolerance = None, profile: ProblemsProfile = "quick") -> State[None]:
    """Check the champions on every watched dataset, compact the warehouse, rebuild the report."""
    tasks.cancel_missed_runs()
    with recorded("The nightly run") as run:
        datasets = nightly_datasets()
        checks: list[Callable[[], str]] = [
            *(partial(nightly_check, name, tolerance, profile) for name in datasets),
            partial(nightly_check, None, tolerance, profile),
            tasks.compact_and_report,
        ]
        faults, passes = [], []
        for check in checks:
            try:
                passes.append(check())
            except FinreasonError as fault:
                faults.append(str(fault))
        skipped = [name for name in watched_names() if name not in datasets]
        notes = [f"{name} was skipped, as its dev split is not at hand." for name in skipped]
        opening = [*faults, "The rest passed."] if faults else ["All is well."]
        verdict = " ".join(
            [*(opening if passes else faults), *passes, *(notes if datasets else [_NO_MODEL])]
        )
        run.add("nights", [{"verdict": verdict}], even_on_failure=True)
        tasks.publish_verdict(verdict, is_failure=bool(faults))
        if faults:
            raise FinreasonError(verdict)
        publish(nightly_summary())
    return Completed(message=verdict)


@named_flow(tasks.check_name)
def nightly_check(dataset: str | None, tolerance: float | None, profile: ProfileName) -> str:
    """A run of its own, so that its results are stored even when they fail the nightly run."""
    return tasks.check_questions(dataset, tolerance) if dataset else tasks.check_arithmetic(profile)
