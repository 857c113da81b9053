from typing import Annotated

from pydantic import Field

from finreason.flows.parameters import Text
from finreason.tasks.edgar import fetch_and_store, publish_fetched
from finreason.tasks.flow_runs import named_flow


@named_flow("fetch {tickers}")
def fetch(
    tickers: Text,
    years: Annotated[int, Field(ge=1, le=25)] = 5,
    quarters: bool = True,
    watch: bool = False,
    contact: Text = "",
) -> None:
    """Download companies' reports from the SEC's EDGAR, and store their facts and statements.

    Args:
        tickers: Such as MSFT, AAPL. A CIK number will do for a ticker.
        years: How many annual reports, with the quarterly ones since the first of those years.
        quarters: Fetch 10-Qs as well as annual reports.
        watch: Have `watch-filings` add their new filings each day.
        contact: Your name and email, which the SEC asks for. Empty: FINREASON_CONTACT.
    """
    named = tickers.replace(",", " ").split()
    publish_fetched(fetch_and_store(named, years, quarters, watch, contact))
