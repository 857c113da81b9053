"""Tasks that fetch filings from EDGAR."""

from finreason.core.errors import InputError
from finreason.stages.data.fetching import FetchOrder, fetch_filings, watched_orders
from finreason.stages.data.statements import RESTATED_BY_RUN
from finreason.tasks.stage import Summary, recorded, stage, this_run_id
from finreason.tasks.summary import stored_facts_summary

_RESTATED = '{file} restates "{label}" for {period} from {was:,.15g} to {now:,.15g} {unit}.'


@stage
def fetch_and_store(
    tickers: list[str], years: int, quarters: bool, watch: bool, contact: str
) -> None:
    if not tickers:
        raise InputError("Give a ticker, such as MSFT.")
    with recorded(f"Fetching the filings of {', '.join(tickers)}") as run:
        fetch_filings(run, [FetchOrder(own, years, quarters, contact) for own in tickers], watch)


@stage
def fetch_watched() -> bool:
    """Whether any company is watched."""
    if orders := watched_orders():
        with recorded("Looking for the watched companies' new filings") as run:
            fetch_filings(run, orders)
    return bool(orders)


def fetched_summaries() -> list[Summary]:
    restated = Summary(
        "Restated figures", RESTATED_BY_RUN, [this_run_id()], outcome=_RESTATED.format_map
    )
    return [stored_facts_summary(), restated]
