"""What must hold before a model is trained on someone else's machine."""

import json
import os
import re

import pytest
import torch
from safetensors.torch import load_file, save_file

from finreason.core.errors import InputError
from finreason.core.settings import home
from finreason.models.checkpoint import Manifest, saving_checkpoint
from finreason.models.profiles import cpu, gpu, paper, quick
from finreason.models.rmmanr.config import revision_of
from finreason.models.rmmanr.encoder import load_encoder_shape, new_encoder, save_random_encoder
from finreason.models.training.devices import resolve_device
from finreason.models.weights import save_tensors


@pytest.mark.parametrize(("umask", "mode"), [(0o022, 0o644), (0o007, 0o660)])
def test_weights_and_training_states_follow_the_umask(tmp_path, umask, mode):
    manifest = Manifest(model_id="m", system="ranker", profile="", dataset="", data_hash="", seed=0)
    before = os.umask(umask)
    try:
        save_tensors({"a": torch.ones(1)}, tmp_path / "state")
        with saving_checkpoint(tmp_path / "m", manifest) as staging:
            save_file({"a": torch.ones(1)}, staging / "weights")
    finally:
        os.umask(before)
    files = [tmp_path / "state", *(tmp_path / "m").iterdir()]
    assert {path.stat().st_mode & 0o777 for path in files} == {mode}


def test_an_encoder_that_lacks_a_weight_is_refused(tmp_path):
    save_random_encoder(["some words"], tmp_path)
    weights = load_file(tmp_path / "model.safetensors")
    kept = {name: value.clone() for name, value in weights.items() if "query.w" not in name}
    save_file(kept, tmp_path / "model.safetensors")
    whole = {"encoder": str(tmp_path), "encoder_layers": None}
    with pytest.raises(InputError, match=r"lacks 1 of its weights, such as .*query"):
        new_encoder(quick().rmmanr.model_copy(update=whole), [])


def test_an_encoder_brings_no_kernel_from_the_hub(tmp_path):
    save_random_encoder(["some words"], tmp_path)
    config = json.loads((tmp_path / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"attn_implementation": "eager"}))
    whole = {"encoder": str(tmp_path), "encoder_layers": None}
    pretrained, _ = new_encoder(quick().rmmanr.model_copy(update=whole), [])
    for encoder in (pretrained, load_encoder_shape(tmp_path)[0]):
        assert not encoder.train().use_kernels
        assert encoder.config._attn_implementation == "sdpa"  # the file has no say


def test_on_cuda_attention_is_never_cudnns(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    torch.backends.cuda.enable_cudnn_sdp(True)
    assert resolve_device() == "cuda"
    assert not torch.backends.cuda.cudnn_sdp_enabled()


@pytest.mark.parametrize("profile", [quick, cpu, gpu, paper])
def test_each_profile_pins_its_encoder_to_a_commit(profile):
    assert re.fullmatch("[0-9a-f]{40}", revision_of(profile().rmmanr.encoder))


def test_a_bucket_as_the_home_is_refused_with_a_pointer_to_the_store(monkeypatch):
    monkeypatch.setenv("FINREASON_HOME", "s3://bucket/prefix")
    with pytest.raises(InputError, match="FINREASON_STORE"):
        home()
