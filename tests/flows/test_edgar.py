import pytest

pytestmark = pytest.mark.e2e


def test_a_watched_ticker_gains_its_new_filing_and_says_what_that_restates(site, edgar):
    site.env |= {"FINREASON_EDGAR": edgar.address, "no_proxy": "127.0.0.1"}
    site.up()
    assert site.ending(site.trigger("watch-filings"))["message"].startswith("No company is watched")
    assert edgar.requests == []

    edgar.add("10-K", "2023-12-31", "2024-02-20", "10-k-2023")
    run = site.trigger("fetch", tickers="TARN", watch=True, contact="Ann Lee ann@example.com")
    assert site.ending(run)["type"] == "COMPLETED", site.logs(run)

    edgar.add("10-K", "2024-12-31", "2025-02-18", "10-k-2024")
    run = site.trigger("watch-filings")
    assert site.ending(run)["type"] == "COMPLETED", site.logs(run)
    assert "Cost of sales" in site.artifacts(run)["restated-figures"]
