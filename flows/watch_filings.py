from prefect.states import Completed, State

from finreason.tasks.edgar import fetch_watched, fetched_summaries
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.summary import publish


@named_flow("look for new filings")
def watch_filings() -> State[None]:
    """Add the watched companies' new filings, and report the earlier figures that they restate."""
    if not fetch_watched():
        return Completed(message="No company is watched, so nothing was fetched.")
    publish(*fetched_summaries())
    return Completed()
