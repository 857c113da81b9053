"""The documented example of a team's own family, installed and used as ours are."""

import shutil
import subprocess
import sys

import pytest

from finreason.core.errors import InputError
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import load_dataset
from finreason.registry.models import champion_id
from finreason.registry.starting import pipeline_plan
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.promotion.champions import promote_model
from finreason.stages.promotion.nightly import reevaluate_champion
from finreason.stages.training.questions import train_model
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


def test_an_installed_family_is_trained_evaluated_promoted_and_watched(
    request, store_model, tmp_path, monkeypatch
):
    with pytest.raises(InputError, match="no variant 'keyword'"):
        pipeline_plan(TrainingOptions(), "finqa", ["keyword"])
    example = request.config.rootpath / "docs/examples/keyword_family"
    source, site = shutil.copytree(example, tmp_path / "source"), tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*install, "--target", site, source], check=True, capture_output=True)
    monkeypatch.syspath_prepend(site)

    options = pipeline_plan(TrainingOptions(), "finqa", ["keyword"])[-1]
    assert "keyword" in TrainingOptions.model_json_schema()["properties"]["variant"]["enum"]
    with record_run("train") as run:
        model_id = train_model(run, load_dataset("finqa"), options)
        evaluate_model(run, "keyword", load_dataset("finqa"))
        promote_model(run, model_id)
    with record_run("nightly-check") as run:
        reevaluate_champion(run)

    assert champion_id("finqa") == model_id
    assert fetch("select system, n from nightly_trends") == [{"system": "keyword", "n": 30}]
    assert fetch("from finqa_predictions where predicted_program like 'subtract(%'")
