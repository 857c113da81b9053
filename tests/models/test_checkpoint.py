import json

import pytest

from finreason.core.errors import CheckpointError
from finreason.models.checkpoint import Manifest, open_checkpoint, saving_checkpoint


def save(folder, content, fail=False):
    manifest = Manifest(model_id="m", system="s", profile="p", dataset="d", data_hash="h", seed=0)
    with saving_checkpoint(folder, manifest) as staging:
        (staging / "weights").write_text(content)
        if fail:
            raise OSError("disk full")
    return manifest


def test_the_hash_follows_the_contents(tmp_path):
    first = save(tmp_path / "m", "one")
    assert open_checkpoint(tmp_path / "m") == first
    assert save(tmp_path / "m", "two").model_hash != first.model_hash


def test_a_failed_save_keeps_the_earlier_checkpoint_and_leaves_nothing_else(tmp_path):
    first = save(tmp_path / "m", "one")
    with pytest.raises(OSError, match="disk full"):
        save(tmp_path / "m", "two", fail=True)
    assert open_checkpoint(tmp_path / "m") == first
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize("name", ["weights", "manifest.json"])
def test_damage_is_named(tmp_path, name):
    save(tmp_path / "m", "one")
    (tmp_path / "m" / name).write_text("{")
    with pytest.raises(CheckpointError, match=f"damaged: {name}"):
        open_checkpoint(tmp_path / "m")


def test_a_newer_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(CheckpointError, match="Upgrade finreason"):
        open_checkpoint(tmp_path)
