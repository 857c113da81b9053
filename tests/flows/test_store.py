"""A server and rented machines that share nothing but an S3 bucket."""

import json

import pytest
from safetensors.numpy import load

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def ups(site, s3):
    site.env |= s3.env
    return [site.up("--no-gpu-worker")]


@pytest.fixture(scope="module")
def workers(site, ups, s3, rent_machine):
    class Workers(list):
        def join(self):
            machine = rent_machine(**s3.env)
            line = f"worker --pool gpu --server {site.address}"
            self.append(machine.start(line, "Working for the gpu pool"))
            self[-1].home = machine.home

    workers = Workers()
    workers.join()
    return workers


def on_gpu(site, run_id):
    return [run for run in site.children(run_id) if run["work_pool_name"] == "gpu"]


def saved_curve(s3):
    """The time at which each epoch ended, in the store's training state."""
    for state in s3.objects("states/").values():
        load(state)  # it is whole
        header = json.loads(state[8 : 8 + int.from_bytes(state[:8], "little")])
        return [point[-1] for point in json.loads(header["__metadata__"]["position"])["curve"]]
    return []


def test_a_worker_without_the_store_is_refused(site, ups, rent_machine):
    refusal = rent_machine().command(f"worker --pool gpu --server {site.address}")
    assert (refusal.returncode, "Set FINREASON_STORE" in refusal.stderr) == (2, True)


def test_training_outlives_cut_off_uploads_and_a_machine_that_vanishes(site, s3, workers):
    options = {"profile": "smoke", "epochs": 40}
    run_id = site.trigger("train", options=options, split="dev")
    site.wait_for(lambda: saved_curve(s3) or site.state(run_id)["type"] == "FAILED")
    s3.cut_off = "states/"
    site.wait_for(lambda: s3.cuts or site.state(run_id)["type"] == "FAILED")
    for process in [*workers[0].children(recursive=True), workers[0]]:
        process.kill()
    s3.cut_off, at_crash = None, saved_curve(s3)
    assert site.sql("from models") == []
    workers.join()

    assert site.ending(run_id)["type"] == "COMPLETED", site.logs(run_id)
    assert sorted(run["state_type"] for run in on_gpu(site, run_id)) == ["COMPLETED", "CRASHED"]
    curve = [row["seconds"] for row in site.sql("from training_curves order by epoch")]
    # Timings never repeat, so these epochs were not trained again.
    assert curve[: len(at_crash)] == at_crash
    assert 0 < len(at_crash) < len(curve) == options["epochs"]
    assert site.sql("select split from leaderboard where system = 'rmmanr'") == [{"split": "dev"}]
    assert not (workers[-1].home / "warehouse").exists()


def test_a_pipeline_hands_both_trainings_to_the_rented_machine(site, workers):
    run_id = site.trigger("pipeline", profile="smoke", split="dev")
    assert site.ending(run_id)["type"] == "COMPLETED", site.logs(run_id)
    handed = [run for stage in site.children(run_id) for run in on_gpu(site, stage["id"])]
    assert sorted(run["name"].split("-")[0] for run in handed) == ["train metarule", "train rmmanr"]
    assert site.sql("from certificates where model_id not like '%shipped%'")


def test_fine_tuning_on_your_own_dataset_outlives_the_server(site, s3, ups, workers):
    added = site.command("dataset add ours finqa/train.json")
    assert added.returncode == 0, added.stderr
    [base, *_] = site.sql("from models where system = 'rmmanr'")
    options = {"profile": "smoke", "epochs": 8, "start_from": base["model_id"]}
    run_id = site.trigger("train", options=options, dataset="ours", split="dev")
    site.wait_for(lambda: saved_curve(s3) or site.state(run_id)["type"] == "FAILED")
    [training] = on_gpu(site, run_id)

    site.interrupt(ups[-1])
    site.wait_for(lambda: any(key.endswith(".json") for key in s3.objects("results/")))
    ups.append(site.up("--no-gpu-worker"))

    site.wait_for(lambda: site.state(training["id"])["type"] == "COMPLETED")
    # The run that waited for it stopped with `up`. Retried, it collects the result.
    site.set_state(run_id, "SCHEDULED")
    assert site.ending(run_id)["type"] == "COMPLETED", site.logs(run_id)
    assert len(on_gpu(site, run_id)) == 1
    tuned = site.sql("select base_model from models where dataset = 'ours'")
    assert tuned == [{"base_model": base["model_id"]}]
    assert workers[-1].poll() is None


def test_no_credential_is_stored(site, s3, workers):
    homes = [site.home, *(worker.home for worker in workers)]
    files = [path.read_bytes() for home in homes for path in home.rglob("*") if path.is_file()]
    secret = s3.env["AWS_SECRET_ACCESS_KEY"].encode()
    assert not any(secret in content for content in [*files, *s3.objects().values()])
