import shutil

import pytest
from typer.testing import CliRunner

from finreason.cli.registry import app
from finreason.core.errors import CheckpointError, InputError
from finreason.models.checkpoint import Manifest, read_manifest, saving_checkpoint
from finreason.registry.models import champion_id, find_model, is_shipped
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run


def models(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.fixture
def folder(home):
    """Five checkpoints, `a` the oldest and `e` the newest."""
    for name in "abcde":
        manifest = Manifest(
            model_id=name, system="rmmanr", profile="quick", dataset="finqa", data_hash="", seed=0
        )
        with saving_checkpoint(home / "models" / name, manifest) as staging:
            (staging / "weights").write_text(name)
    return home / "models"


@pytest.mark.parametrize("kind", ["finqa", "arithmetic"])
def test_in_an_empty_home_the_shipped_models_are_the_champions(kind):
    manifest = read_manifest(find_model(None, kind))
    assert is_shipped(manifest.model_id)
    listed = [line.split()[:2] for line in models().stdout.splitlines()]
    assert [manifest.model_id, "champion"] in listed


def test_an_earlier_releases_shipped_champion_gives_way_to_this_ones():
    with record_run("promote") as run:
        run.add("promotions", [{"kind": "finqa", "model_id": "ensemble-shipped-000000"}])
    assert read_manifest(find_model(None, "finqa")).model_id == champion_id("finqa")


def test_a_model_is_found_by_id_system_or_folder_but_only_for_its_kind(folder, tmp_path):
    copy = shutil.copytree(folder / "a", tmp_path / "copy")
    found = [find_model(name, "finqa") for name in ("b", "rmmanr", str(copy))]
    assert found == [folder / "b", folder / "e", copy]
    with pytest.raises(InputError, match="not a model for arithmetic"):
        find_model("b", "arithmetic")
    with pytest.raises(InputError, match="no model or checkpoint folder called 'z'"):
        find_model("z", "finqa")
    with pytest.raises(InputError, match="must be in the home folder"):
        models("promote", str(copy))


def test_each_rollback_goes_one_champion_further_back(folder):
    for name in "abcbb":
        models("promote", name)
    for expected in "cba":
        models("rollback")
        assert find_model(None, "finqa") == folder / expected
    assert fetch("select model_id from promotions where is_champion") == [{"model_id": "a"}]
    assert ["a", "champion"] in [line.split()[:2] for line in models("list").stdout.splitlines()]
    models("rollback")
    assert is_shipped(champion_id("finqa"))
    with pytest.raises(InputError, match="no earlier champion"):
        models("rollback")


def test_a_damaged_model_is_not_promoted_and_a_lost_champion_can_be_rolled_back(folder):
    (folder / "c/weights").write_text("changed")
    with pytest.raises(CheckpointError, match="damaged"):
        models("promote", "c")
    (folder / "d/manifest.json").write_text("{")
    assert "d is damaged" in models().stderr
    models("promote", "a")
    models("promote", "b")
    shutil.rmtree(folder / "b")
    with pytest.raises(CheckpointError, match="models rollback"):
        find_model(None, "finqa")
    models("rollback")
    assert champion_id("finqa") == "a"


def test_prune_keeps_the_champion_the_one_before_and_the_newest(folder):
    for name in "cab":
        models("promote", name)
    assert "Would delete d" in models("prune", "--keep", "1", "--dry-run").stdout
    assert (folder / "d").exists()
    models("prune", "--keep", "1")
    assert sorted(path.name for path in folder.iterdir() if path.is_dir()) == ["a", "b", "e"]
    assert find_model(None, "arithmetic").exists()
    models("rollback")
    models("rollback")  # past c, which was pruned
    assert is_shipped(champion_id("finqa"))


def test_the_arithmetic_champion_rolls_back_to_the_shipped_model(home):
    own = shutil.copytree(find_model(None, "arithmetic"), home / "models/own")
    manifest = read_manifest(own).model_copy(update={"model_id": "own"})
    (own / "manifest.json").write_text(manifest.model_dump_json())
    models("promote", "own")
    assert find_model(None, "arithmetic") == own
    models("rollback", "--kind", "arithmetic")
    assert is_shipped(read_manifest(find_model(None, "arithmetic")).model_id)
