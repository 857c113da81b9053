"""Both sides of training through the store, each in a home of its own, without Prefect."""

import os
import shutil

import pytest

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError, InputError, UnavailableError
from finreason.core.settings import using_home
from finreason.models.checkpoint import open_checkpoint
from finreason.models.profiles import TrainingOptions
from finreason.models.rmmanr.encoder import save_random_encoder
from finreason.registry.datasets import load_dataset
from finreason.sources.store import Store
from finreason.stages.training import doctor
from finreason.stages.training.questions import train_model
from finreason.stages.training.remote_jobs import RemoteTrainer
from finreason.stages.training.remote_worker import run_remote_job
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


@pytest.fixture(autouse=True)
def store(s3, monkeypatch):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    s3.cut_off = None
    store = Store()
    for prefix in ("inputs", "jobs", "results", "states"):
        store.delete(prefix)
    return store


@pytest.fixture
def worker(tmp_path):
    def work(model_id, name="worker"):
        with using_home(tmp_path / name):
            run_remote_job(model_id)

    return work


def train(send, variant="ranker", **options):
    options = TrainingOptions(variant=variant, profile="smoke", **options)
    with record_run("train") as run:
        remote = send and RemoteTrainer(send, "cpu")
        return train_model(run, load_dataset("finqa"), options, remote)


def test_a_second_worker_resumes_and_gives_the_weights_of_local_training(
    store_model, worker, s3, home, monkeypatch
):
    monkeypatch.setattr("finreason.models.training.loop.TRAINING_PER_SAVING", 0)
    seen = []

    def die_halfway(activity, done, total):
        if activity == "Training ranker" and done > total / 2:
            raise KeyboardInterrupt

    def watch(activity, done, total):
        if activity == "Training ranker":
            seen.append(done / total)

    def send(model_id):
        with run_context(progress=die_halfway), pytest.raises(KeyboardInterrupt):
            worker(model_id, "first")
        with run_context(progress=watch):
            worker(model_id, "second")

    model_id = train(send, epochs=4)
    remote = open_checkpoint(home / "models" / model_id)

    assert min(seen) > 0.5
    assert {key.partition("/")[0] for key in s3.objects()} == {"inputs"}
    assert len(fetch("from training_curves")) == 4
    shutil.rmtree(home / "models" / model_id)
    assert train(None, epochs=4) == model_id
    assert open_checkpoint(home / "models" / model_id).files == remote.files


def test_a_result_that_is_cut_off_commits_nothing_and_is_sent_again(store_model, worker, s3, home):
    base = store_model("base", strong=True)
    s3.cut_off = "results/"
    with pytest.raises(UnavailableError, match="The store s3://models/team cannot be used"):
        train(worker, start_from="base")
    assert s3.cuts
    assert list((home / "models").iterdir()) == [base]
    assert fetch("from models") == []

    s3.cut_off = None
    train(worker, start_from="base")
    assert fetch("select base_model from models") == [{"base_model": "base"}]


def test_an_encoder_in_a_folder_on_the_server_goes_with_the_job(store_model, worker, tmp_path):
    folder = tmp_path / "encoder"
    save_random_encoder(["what was the change in revenue ?"], folder)

    def send(model_id):
        shutil.rmtree(folder)
        worker(model_id)

    train(send, "rmmanr", encoder=str(folder), epochs=1)
    assert fetch("select encoder from models") == [{"encoder": str(folder)}]


def test_a_damaged_file_is_refused_and_a_list_cannot_lead_outside_its_folder(store, tmp_path):
    (tmp_path / "data").write_text("data")
    digest = store.publish(tmp_path / "data")
    with pytest.raises(FinreasonError, match="outside its folder"):
        store.fetch_folder({"../escaped": digest}, tmp_path / "copy")
    store.write(f"inputs/{digest}", b"date")
    with pytest.raises(FinreasonError, match="was damaged"):
        store.fetch_folder({"file": digest}, tmp_path / "copy")
    assert [path.name for path in tmp_path.iterdir()] == ["data"]

    store.fetch_folder({"file": store.publish(tmp_path / "data")}, tmp_path / "copy")
    assert (tmp_path / "copy/file").read_text() == "data"


def test_a_download_goes_on_from_each_cut_and_no_checksum_is_sent(store, s3, tmp_path, monkeypatch):
    monkeypatch.setattr("finreason.sources.store._PART_BYTES", 32)
    (tmp_path / "state").write_bytes(bytes(range(256)))
    store.upload(tmp_path / "state", "states/model")
    monkeypatch.setattr(s3, "cuts_downloads", True)
    monkeypatch.setattr(s3, "cuts", 0)
    store.download("states/model", tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == bytes(range(256))
    assert s3.cuts >= 7  # more than s3fs allows one request
    assert [name for request in s3.requests for name in request if "CHECKSUM" in name] == []


@pytest.mark.parametrize("url", ["/mnt/store", "gs://models", "s3://key:secret@models/team"])
def test_what_is_not_a_bucket_is_refused_without_being_repeated(url, monkeypatch):
    monkeypatch.setenv("FINREASON_STORE", url)
    with pytest.raises(InputError, match="s3://bucket/prefix") as refusal:
        Store()
    assert url not in str(refusal.value)


def test_doctor_tries_the_store_and_names_a_damaged_part(s3, home, monkeypatch):
    monkeypatch.setattr(doctor, "check_machine", list)
    with record_run("train"):
        pass
    assert [check.verdict for check in doctor.all_checks()] == ["ok"] * 2
    assert s3.objects() == {}

    monkeypatch.setenv("FINREASON_STORE", "s3://no-such-bucket/team")
    part = home / "warehouse/recent/0000000001/runs.parquet"
    part.write_bytes(part.read_bytes() + b"!")
    store, warehouse = doctor.all_checks()
    assert (store.verdict, warehouse.verdict) == ("failed", "failed")
    assert "bucket does not exist" in store.finding
    assert str(part) in warehouse.finding
