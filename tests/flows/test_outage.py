"""A worker on the shared folder, whose server goes away in mid-training."""

import os
import time

import pytest

from finreason.tasks.outages import HEARTBEATS_STOPPED

pytestmark = pytest.mark.e2e

# Longer than Prefect's own retries, and than heartbeats may be missed.
OUTAGE_SECONDS = int(os.environ.get("FINREASON_TEST_OUTAGE", "100"))


def test_training_outlives_the_server_and_ends_completed(site):
    up = site.up("--no-gpu-worker")
    worker = site.start(f"worker --pool gpu --server {site.address}", "Working for the gpu pool")
    options = {"profile": "smoke", "epochs": 80}
    run_id = site.trigger("train", options=options, split="dev", promote=False)
    site.wait_for(lambda: any(site.home.glob("training/rmmanr*/state.safetensors")))

    site.set_state(run_id, "CRASHED", message=HEARTBEATS_STOPPED)
    site.wait_for(lambda: site.state(run_id)["type"] != "CRASHED")
    assert site.state(run_id)["type"] == "RUNNING"

    assert site.interrupt(up) == []
    assert site.sql("from models") == []
    back_at = time.monotonic() + OUTAGE_SECONDS
    site.wait_for(lambda: site.sql("from models"))
    time.sleep(max(0, back_at - time.monotonic()))
    site.up("--no-gpu-worker")

    site.wait_for(lambda: site.state(run_id)["type"] in ("COMPLETED", "FAILED"))
    assert site.state(run_id)["type"] == "COMPLETED", site.logs(run_id)
    assert site.sql("select split from leaderboard") == [{"split": "dev"}]
    assert worker.poll() is None
