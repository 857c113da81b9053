import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest
from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.core.errors import FinreasonError, InputError, UnavailableError
from finreason.sources import edgar as client
from finreason.stages.data.fetching import fetch_filings, watched_tickers
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

CONTACT = "Ann Lee ann@example.com"
INTERVAL = client.SECONDS_BETWEEN_REQUESTS


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(client, "SECONDS_BETWEEN_REQUESTS", 0.001)


def invoke(*arguments):
    return CliRunner().invoke(app, list(arguments), catch_exceptions=False)


def test_a_ticker_is_fetched_stands_for_its_files_and_is_watched(edgar, home):
    edgar.add("10-K", "2023-12-31", "2024-02-20", "10-k-2023")
    edgar.add("10-K/A", "2023-12-31", "2024-04-25", b"<p>Our 7 directors were paid $910,000.</p>")
    edgar.add("8-K", "2024-05-01", "2024-05-01", b"")
    invoke("fetch", "tarn", "--watch", "--contact", CONTACT)
    assert {agent for _, agent in edgar.requests} == {CONTACT}
    assert sorted(own.name for own in (home / "filings/TARN").glob("T*")) == [
        "TARN-2023-12-31-10-K.htm.gz",
        "TARN-2023-12-31-10-KA-filed-2024-04-25.htm.gz.unused",
    ]
    assert (
        json.loads(invoke("ask", "TARN", "What was revenue in 2023?", "--json").stdout)["value"]
        == 2e9
    )

    edgar.add("10-K", "2024-12-31", "2025-02-18", "10-k-2024")
    edgar.requests.clear()
    with record_run("watch-filings") as run:
        fetch_filings(run, watched_tickers())
    assert sum("Archives" in path for path, _ in edgar.requests) == 1
    changes = fetch("select label, period, was, now from restatements where is_new")
    assert {"label": "Cost of sales", "period": "FY2023", "was": 12e8, "now": 119e7} in changes
    assert len(changes) == 5

    shown = json.loads(invoke("statements", "TARN", "--json").stdout)["statements"]
    cells = [c["value"] for own in shown for line in own["lines"] for c in line["cells"]]
    stored = [own["value"] for own in fetch("select value from statements")]
    assert sorted(stored) == sorted(own for own in cells if own is not None)
    invoke("fetch", "TARN", "--unwatch")
    assert watched_tickers() == []


def test_a_ticker_that_is_not_listed_stops_no_other(edgar):
    edgar.add("10-K", "2023-12-31", "2024-02-20", "10-k-2023")
    with pytest.raises(InputError, match=r"lists no ticker GONE.*The others were fetched"):
        invoke("fetch", "GONE", "TARN", "--contact", CONTACT)
    assert fetch("select max(value) as most from statements where label = 'Revenue'") == [
        {"most": 2e9}
    ]
    shown = json.loads(invoke("peers", "tarn", "--measures", "revenue", "--json").stdout)
    assert shown["rows"][0]["cells"][0]["value"] == 2e9


def test_older_pages_are_read_only_as_far_back_as_is_wanted(edgar):
    for year in range(2015, 2025):
        edgar.add("10-Q", f"{year}-03-31", f"{year}-05-02", b"")
        edgar.add("10-K", f"{year}-12-31", f"{year + 1}-02-20", b"")
    edgar.add("10-Q", "2025-03-31", "2025-05-02", b"")
    edgar.page_size = 4
    found = client.Edgar(CONTACT).submissions(edgar.CIK, 3)
    assert [own.period_end.year for own in found] == [2022, 2022, 2023, 2023, 2024, 2024, 2025]
    assert len(edgar.requests) == 2


def test_real_replies_are_understood(edgar, real_data):
    edgar.folder = real_data / "edgar"
    sec = client.Edgar(CONTACT)
    microsoft = sec.submissions(sec.company_number("MSFT"), 5)
    assert [own.period_end.year for own in microsoft if own.is_annual] == [*range(2021, 2026)]
    assert (len(microsoft), microsoft[0].period_end) == (22, date(2020, 9, 30))
    paged = sec.submissions(sec.company_number("749647"), 20)
    assert paged[0].filed.year == 2005
    assert any(own.is_amendment for own in paged)


@pytest.mark.parametrize("status", [403, 429])
def test_a_refusal_stops_this_run_and_the_next(edgar, status):
    edgar.status = status
    for message in (f"refused a request \\({status}", "Wait 10 min more"):
        with pytest.raises(FinreasonError, match=message) as caught:
            invoke("fetch", "TARN", "MSFT", "--contact", CONTACT)
        assert not isinstance(caught.value, UnavailableError)  # which a worker would try again
    assert len(edgar.requests) == 1


def test_workers_that_share_a_home_take_turns(edgar, monkeypatch):
    waits, lock, sleep = [], threading.Lock(), time.sleep

    def wait_alone(seconds):
        waits.append(lock.acquire(blocking=False) and seconds)
        sleep(0.01)
        lock.release()

    monkeypatch.setattr(client, "SECONDS_BETWEEN_REQUESTS", INTERVAL)
    monkeypatch.setattr(client, "time", type("Clock", (), {"sleep": wait_alone, "time": time.time}))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: client.Edgar(CONTACT).company_number("TARN"), range(4)))
    assert len(waits) == len(edgar.requests) == 4
    assert min(waits) > 0.1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["TARN"], "your own name and email"),
        (["TARN", "--contact", "ann@example.com"], "your own name and email"),
        (["TARN", "--contact", f"{CONTACT}\r\nX: 1"], "your own name and email"),
        (["../models", "--contact", CONTACT], "is not a ticker"),
        (["TARN", "--unwatch"], "not being watched"),
    ],
)
def test_bad_input_asks_nothing_of_edgar(edgar, arguments, message):
    with pytest.raises(InputError, match=message):
        invoke("fetch", *arguments)
    assert edgar.requests == []


def test_a_ticker_that_is_unknown_or_not_fetched_says_what_to_do(edgar):
    with pytest.raises(InputError, match="lists no ticker NOPE"):
        invoke("fetch", "NOPE", "--contact", CONTACT)
    with pytest.raises(InputError, match="run: finreason fetch TARN"):
        invoke("statements", "TARN")
    assert len(edgar.requests) == 1
