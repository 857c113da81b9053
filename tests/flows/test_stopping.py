"""One run, whose two trainings would last long: cancelled, retried, paused, and left by `up`."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from finreason.server.connection import HEARTBEAT_SECONDS

pytestmark = pytest.mark.e2e

NOISE = ("Crash detected", "It was stopped", "Failed", "NotReady", "Please wait", "Traceback")


@pytest.fixture(scope="module")
def up(site):
    return site.up()


@pytest.fixture(scope="module")
def run_id(site, up):
    return site.trigger("sweep", options={"profile": "smoke", "epochs": 9999}, seeds="0, 1")


def trainings(site, run_id, state):
    runs = [run for run in site.children(run_id) if run["work_pool_name"] == "gpu"]
    return [run["id"] for run in runs if run["state_type"] == state]


def both_queued(site, run_id):
    site.wait_for(lambda: len(trainings(site, run_id, "SCHEDULED")) == 2)
    return trainings(site, run_id, "SCHEDULED")


def test_cancelling_a_run_cancels_its_children_and_says_that_checkpoints_are_kept(site, up, run_id):
    site.wait_for(lambda: trainings(site, run_id, "RUNNING"))
    site.set_state(run_id, "CANCELLING")
    assert site.ending(run_id)["type"] == "CANCELLED"
    endings = [site.ending(child["id"])["type"] for child in site.children(run_id)]
    assert set(endings) == {"COMPLETED", "CANCELLED"}
    assert "Its checkpoint is kept" in site.logs(run_id)
    assert [words for words in NOISE if words in site.logs(run_id)] == []
    assert "Traceback" not in up.output()
    card = site.artifacts(run_id)["stages"]
    assert ("Stopped: train rmmanr (gpu pool)" in card, "Running" in card) == (True, False)


def test_a_retried_run_keeps_its_one_card(site, run_id):
    site.api("PATCH", "/work_pools/gpu", is_paused=True)
    site.set_state(run_id, "SCHEDULED")
    site.wait_for(lambda: "Queued: train rmmanr (gpu pool), " in site.artifacts(run_id)["stages"])
    cards = site.api("POST", "/artifacts/filter", artifacts={"key": {"any_": ["stages"]}})
    assert len(cards) == 1


def test_a_paused_run_is_not_taken_for_dead_and_resumes_at_its_timeout(site, run_id):
    queued = both_queued(site, run_id)
    timeout = datetime.now(UTC) + timedelta(seconds=4.5 * HEARTBEAT_SECONDS)
    details = {"pause_timeout": timeout.isoformat(), "pause_reschedule": True}
    site.set_state(run_id, "PAUSED", force=True, name="Suspended", state_details=details)
    assert [site.ending(child)["type"] for child in queued] == ["CANCELLED"] * 2

    site.wait_for(lambda: site.state(run_id)["type"] not in ("PAUSED", "SCHEDULED", "PENDING"))
    assert site.state(run_id)["type"] == "RUNNING"
    assert [words for words in NOISE if words in site.logs(run_id)] == []


def test_a_stage_that_is_cancelled_as_it_ends_does_not_hold_up_its_parent(site, run_id):
    """With no process left to stop, Prefect leaves it Cancelling for five minutes."""
    first, _ = both_queued(site, run_id)
    for state in ("RUNNING", "CANCELLING"):
        site.set_state(first, state, force=True)
    cancelled_at = time.monotonic()
    site.wait_for(lambda: "Failed: train rmmanr" in site.artifacts(run_id)["stages"])
    assert time.monotonic() - cancelled_at < 120


def test_no_stage_trains_after_up_has_stopped_its_parent(site, up, run_id):
    [queued] = trainings(site, run_id, "SCHEDULED")
    assert site.interrupt(up) == []
    site.up()
    assert [site.state(own)["type"] for own in (run_id, queued)] == ["CRASHED", "CANCELLED"]

    site.set_state(queued, "SCHEDULED")  # as a parent that was killed outright would leave it
    site.api("PATCH", "/work_pools/gpu", is_paused=False)
    assert "Its parent stopped" in site.ending(queued)["message"]
    assert "Traceback" not in site.logs(queued)
    assert site.sql("from models") == []
