"""What earlier releases stored opens whole. Each archive is a home that the named commit wrote."""

import json
import shutil
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import finreason
from finreason.core.files import file_hash
from finreason.models import job
from finreason.models.checkpoint import FORMAT_VERSION, MANIFEST, open_checkpoint
from finreason.models.families import SHIPPED, family_of
from finreason.models.metarule.config import NetworkConfig, metarule_recipe
from finreason.models.profiles import Recipe, TrainingOptions
from finreason.registry.datasets import load_any_dataset, load_dataset
from finreason.registry.models import champion_id, damaged_ids, find_model
from finreason.registry.versions import load_version, read_history
from finreason.stages.evaluation import arithmetic
from finreason.stages.evaluation.compare import compare
from finreason.stages.evaluation.models import evaluate_model
from finreason.stages.evaluation.prediction import predict_file
from finreason.stages.promotion.champions import record_promotion, roll_back
from finreason.stages.promotion.nightly import judge_champion
from finreason.stages.promotion.policy import Policy
from finreason.stages.training.questions import job_for, record_model
from finreason.warehouse import layout
from finreason.warehouse.compaction import compact
from finreason.warehouse.integrity import verify_warehouse
from finreason.warehouse.reader import fetch
from finreason.warehouse.schemas import tables
from finreason.warehouse.writer import record_run

HERE = Path(__file__).parent
RECORDS = {path.stem: json.loads(path.read_text()) for path in sorted(HERE.glob("*.json"))}
both_homes = pytest.mark.parametrize("release", RECORDS)


@pytest.fixture
def release():
    return "a94c7b3"


@pytest.fixture(autouse=True)
def old_home(home, release):
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        archive.extractall(home, filter="data")
    return home


def stored_rows():
    """Straight from the files, with none of today's schemas."""
    rows = {}
    for folder in layout.list_contents().folders:
        for part in sorted(folder.glob("*.parquet")):
            rows.setdefault(part.stem, []).extend(pq.read_table(part).to_pylist())
    # A column that is added later is null.
    return {
        table: [{name: value for name, value in row.items() if value is not None} for row in own]
        for table, own in rows.items()
        if own
    }


def view_sizes(views):
    counts = ", ".join(f"(select count(*) from {view}) as {view}" for view in views)
    return fetch(f"select {counts}")[0]


@both_homes
def test_every_value_outlives_the_migration_and_a_compaction(release):
    sizes, before = RECORDS[release]["rows"], stored_rows()
    assert view_sizes(sizes) == sizes
    compact()
    assert (layout.stored_format(), layout.commit_numbers()) == (tables.FORMAT_VERSION, [])
    assert verify_warehouse() == len(tables.SCHEMAS)
    assert stored_rows() == before


@both_homes
def test_each_checkpoint_answers_as_before_and_is_reused(release, old_home, tmp_path, monkeypatch):
    if recipe := RECORDS[release].get("recipe"):
        monkeypatch.setattr(job, "resolve_recipe", lambda _: Recipe.model_validate(recipe))
    for model_id, programs in RECORDS[release]["predictions"].items():
        predict_file(old_home / "source/dev.json", tmp_path / "out.json", model_id)
        predicted = json.loads((tmp_path / "out.json").read_text())
        assert [" ".join(row["predicted"]) for row in predicted] == programs

        options = TrainingOptions(variant=model_id.partition("-")[0], profile="smoke")
        again = job.Job(load_dataset("finqa"), options)
        assert again.model_id == model_id
        manifest = json.loads((again.folder / MANIFEST).read_text())
        assert manifest["format_version"] == FORMAT_VERSION
        assert again.config.items() <= manifest["config"].items()


def test_a_checkpoint_outside_the_home_is_migrated_only_in_memory(old_home, tmp_path):
    folder = shutil.copytree(next(old_home.glob("models/ranker-*")), tmp_path / "copy")
    before = file_hash(folder / MANIFEST)
    config = open_checkpoint(folder).config
    assert (config["ranker"]["doubt"], config["ranker_training"]["muon"]) == (0.5, False)
    assert file_hash(folder / MANIFEST) == before


def test_a_model_stays_in_its_ablation(old_home):
    manifest = open_checkpoint(next(old_home.glob("models/rmmanr-*")))
    [stored] = fetch("select recipe_hash from models where model_id = ?", [manifest.model_id])
    with record_run("train") as run:
        record_model(run, manifest.model_copy(update={"model_id": "trained today"}))
    assert fetch("select recipe_hash from models where model_id = 'trained today'") == [stored]


def test_every_family_loads_and_the_champion_stays(old_home, release, monkeypatch):
    manifests = {own: open_checkpoint(own) for own in old_home.glob("models/[!.]*")}
    families = {family_of(own.system).variants[0]: folder for folder, own in manifests.items()}
    assert families.keys() == {"rmmanr", "ranker", "ensemble", "metarulegpt", "concepts"}
    for name in ("metarulegpt", "concepts"):
        family_of(name).load(families[name])
    assert damaged_ids() == []
    assert champion_id("finqa") in RECORDS[release]["predictions"]

    network = NetworkConfig(**RECORDS[release]["network"])
    recipe = metarule_recipe("smoke").model_copy(update={"network": network})
    monkeypatch.setattr(arithmetic, "metarule_recipe", lambda *_: recipe)
    with record_run("train-metarule") as run:
        assert arithmetic.train_metarule(run, "smoke") == families["metarulegpt"].name


@both_homes
def test_a_home_whose_champion_was_an_earlier_shipped_ranker_goes_on_with_todays(old_home):
    former, todays = "ranker-shipped-d82c37", open_checkpoint(SHIPPED["finqa"]).model_id
    own, finqa = next(old_home.glob("models/ranker-*")), load_dataset("finqa")
    with record_run("promote") as run:
        record_promotion(run, open_checkpoint(own), "chosen by hand")
    stand_in = shutil.copytree(own, old_home.parent / "former")
    manifest = open_checkpoint(stand_in).model_copy(update={"model_id": former})
    (stand_in / MANIFEST).write_text(manifest.model_dump_json())
    with record_run("nightly-check") as run:
        before = evaluate_model(run, str(stand_in), finqa)["dev"]
        record_promotion(run, manifest, "chosen by hand")

    assert champion_id("finqa") == todays != former
    assert find_model(former, "finqa") == find_model(None, "finqa") == SHIPPED["finqa"]
    with record_run("nightly-check") as run:
        evaluate_model(run, "champion", finqa)
    assert f"the model changed from {former}" in judge_champion(run.run_id, Policy())
    found = compare(former, "champion")
    assert (found.a["model_id"], found.b["model_id"]) == (former, todays)
    assert found.accuracy_a == pytest.approx(before)
    tuning = TrainingOptions(variant="ranker", start_from=former)
    assert job_for(finqa, tuning).new_manifest().base_model == todays
    with record_run("promote") as run:
        roll_back(run, "finqa")
    assert champion_id("finqa") == own.name


def test_facts_replies_and_gate_decisions_are_in_their_views():
    sales = "select value from company_facts where concept = 'revenue' order by fiscal_year"
    assert finreason.query(sales)["value"].tolist() == [1204.5e6, 1320e6, 1452e6]
    assert fetch("select distinct reply, outcome from replies") == [
        {"reply": "0", "outcome": "replied"}
    ]
    decisions = {row["decision"] for row in fetch("select decision from gate_decisions")}
    assert decisions == {"promoted by hand", "refused"}


def test_each_version_of_a_dataset_opens():
    versions = [load_version("mine", number) for number in ("1", "2")]
    assert [sum(map(len, own.splits.values())) for own in versions] == [8, 10]
    assert [own.version for own in read_history("mine").versions] == [
        own.content_hash[:12] for own in versions
    ]
    whole = [own for split in load_any_dataset("whole").splits.values() for own in split]
    assert len(whole) == 8
    assert all("Net sales" in own.question.report.read_text() for own in whole)
