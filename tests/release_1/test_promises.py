"""What was written against release 1, or stored by it, still works. record.py made the files."""

import json
import runpy
import tarfile
from pathlib import Path

import pytest

import finreason
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import load_dataset
from finreason.warehouse.compaction import compact

HERE = Path(__file__).parent
RECORD = json.loads((HERE / "record.json").read_text())
RECORDER = runpy.run_path(HERE / "record.py")


@pytest.fixture
def old_home(home):
    with tarfile.open(HERE / "home.tar.xz") as archive:
        archive.extractall(home, filter="data")
    return home


def test_every_public_name_is_still_there():
    names = RECORDER["public_names"]()
    for kind, recorded in RECORD["names"].items():
        assert sorted(set(recorded) - set(names[kind])) == [], kind


def test_every_view_has_its_rows_before_and_after_compaction(old_home):
    stored = {view: rows for view, rows in RECORD["rows"].items() if view != "published_results"}
    for _ in range(2):
        assert {view: len(finreason.query(f"from {view}")) for view in stored} == stored
        compact()


@pytest.mark.parametrize("model_id", RECORD["predictions"])
def test_a_checkpoint_answers_as_before_and_is_reused(old_home, tmp_path, model_id):
    predicted = RECORDER["predictions"](model_id, old_home / "source/dev.json", tmp_path)
    assert predicted == RECORD["predictions"][model_id]
    options = TrainingOptions(variant=model_id.partition("-")[0], profile="smoke")
    assert Job(load_dataset("finqa"), options).model_id == model_id
