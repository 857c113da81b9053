"""Tasks that fetch filings from EDGAR."""

from finreason.core.errors import InputError
from finreason.stages.data.fetching import (
    WantedFilings,
    check_all_fetched,
    fetch_filings,
    watched_tickers,
)
from finreason.stages.data.statements import RESTATED_BY_RUN
from finreason.tasks.stage import Summary, recorded, stage, this_run_id
from finreason.tasks.summary import publish, stored_facts_summary

_RESTATED = '{file} restates "{label}" for {period} from {was:,.15g} to {now:,.15g} {unit}.'


@stage
def fetch_and_store(
    tickers: list[str], years: int, quarters: bool, watch: bool, contact: str
) -> list[str]:
    """Returns why each ticker failed that did."""
    if not tickers:
        raise InputError("Give a ticker, such as MSFT.")
    companies = [WantedFilings(own, years, quarters, contact) for own in tickers]
    with recorded(f"Fetching the filings of {', '.join(tickers)}") as run:
        return fetch_filings(run, companies, watch)


@stage
def fetch_watched() -> list[str] | None:
    """The same, or None if no company is watched."""
    if not (companies := watched_tickers()):
        return None
    with recorded("Looking for the watched companies' new filings") as run:
        return fetch_filings(run, companies)


def publish_fetched(failures: list[str]) -> None:
    """The run fails if any ticker did, once the others' results are shown."""
    restated = Summary(
        "Restated figures", RESTATED_BY_RUN, [this_run_id()], outcome=_RESTATED.format_map
    )
    publish(stored_facts_summary(), restated)
    check_all_fetched(failures)
