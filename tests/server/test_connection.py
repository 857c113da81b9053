import asyncio
import os
import time
from unittest import mock

import httpx
import pytest
from prefect.events.clients import PrefectEventSubscriber
from prefect.events.filters import EventFilter

from finreason.server.connection import configure_prefect, running_server

CANCELLING = {"event": {"name": ["prefect.flow-run.Cancelling"]}}


@pytest.fixture
def api():
    own = {name: value for name, value in os.environ.items() if not name.startswith("PREFECT_")}
    own["PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE"] = "1"  # stores each event at once
    with mock.patch.dict(os.environ, own, clear=True):
        configure_prefect(console_level="CRITICAL")
        with (
            running_server("127.0.0.1", 0, temporary=True),
            httpx.Client(base_url=os.environ["PREFECT_API_URL"], timeout=60) as client,
        ):
            yield client


def test_a_worker_that_starts_a_retried_run_does_not_hear_its_earlier_cancellation(api):
    """Prefect's worker subscribes anew for each run, and kills the run at such an event."""
    flow = api.post("/flows/", json={"name": "train"}).json()
    run = api.post("/flow_runs/", json={"flow_id": flow["id"]}).json()

    def cancel(message):
        for kind in ("RUNNING", "CANCELLING", "CANCELLED"):
            body = {"state": {"type": kind, "message": message}, "force": True}
            api.post(f"/flow_runs/{run['id']}/set_state", json=body).raise_for_status()

    async def first_heard():
        wanted = EventFilter.model_validate(CANCELLING)
        async with asyncio.timeout(60), PrefectEventSubscriber(str(api.base_url), wanted) as events:
            heard = asyncio.ensure_future(anext(events))
            while not heard.done():  # the server does not say when it begins to listen
                cancel("of the retry")
                await asyncio.wait([heard], timeout=1)
            return heard.result().resource["prefect.state-message"]

    cancel("of the first attempt")
    deadline = time.monotonic() + 60
    while not api.post("/events/filter", json={"filter": CANCELLING}).json()["total"]:
        assert time.monotonic() < deadline, "the event was never stored"
        time.sleep(0.1)
    assert asyncio.run(first_heard()) == "of the retry"
