"""rule-set-1/ is a real certified checkpoint, and the answers beside it are what its rules gave."""

import json
import shutil
from pathlib import Path

import pytest

from finreason.core.errors import CheckpointError
from finreason.models.checkpoint import open_checkpoint
from finreason.models.metarule.storage import load_model, save_model
from finreason.registry.models import champion_id, stored_models
from finreason.registry.solvers import open_calculator
from finreason.stages.promotion.champions import promote_model
from finreason.warehouse.writer import record_run

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "rule-set-1-answers.json").read_text())


@pytest.fixture
def folder(home):
    folder = shutil.copytree(HERE / "rule-set-1", home / "models/metarule-1")
    renamed = open_checkpoint(folder).model_copy(update={"model_id": folder.name})
    (folder / "manifest.json").write_text(renamed.model_dump_json())
    return folder


def test_a_certified_one_can_be_champion_answers_as_before_and_keeps_its_files(folder):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    with record_run("promote") as run:
        promote_model(run, folder.name)
    assert champion_id("arithmetic") == folder.name
    assert [*map(str, open_calculator().solve_all(ANSWERS))] == [*ANSWERS.values()]
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_one_that_is_not_certified_opens_but_nothing_stands_in_for_it(folder):
    model = load_model(folder)
    model.certificate.checks[0].correct -= 1
    save_model(folder, model)
    assert folder in stored_models()
    with pytest.raises(CheckpointError, match=r"rule set 1 and is not certified \(it gets 1 of"):
        open_calculator(folder.name)
