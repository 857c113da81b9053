from prefect.states import Completed, State

from finreason.tasks.edgar import fetch_watched, publish_fetched
from finreason.tasks.flow_runs import named_flow


@named_flow("look for new filings")
def watch_filings() -> State[None]:
    """Add the watched companies' new filings, and report the earlier figures that they restate."""
    if (failures := fetch_watched()) is None:
        return Completed(message="No company is watched, so nothing was fetched.")
    publish_fetched(failures)
    return Completed()
