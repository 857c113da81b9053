"""A network's weights on disk. Large matrices can be stored as bytes, with a scale for each row."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from finreason.models.tagger.encoder import SCALE

WEIGHTS = "weights.safetensors"

_LEAST_QUANTISED = 4096  # elements


def save_tensors(
    tensors: dict[str, Tensor], path: Path, notes: dict[str, str] | None = None
) -> None:
    path.touch()
    mode = path.stat().st_mode  # as the umask has it; safetensors lets only the owner read
    save_file({name: value.cpu().contiguous() for name, value in tensors.items()}, path, notes)
    path.chmod(mode)


def save_weights(network: nn.Module, folder: Path) -> None:
    weights = network.state_dict().items()  # copied, since safetensors refuses tied weights
    save_tensors({name: value.to("cpu", copy=True) for name, value in weights}, folder / WEIGHTS)


def load_weights(network: nn.Module, folder: Path) -> None:
    stored = load_file(folder / WEIGHTS)
    scales = {name: stored.pop(name) for name in list(stored) if name.endswith(SCALE)}
    network.load_state_dict(
        {
            name: value * scales[name + SCALE] if name + SCALE in scales else value
            for name, value in stored.items()
        }
    )


def quantise(path: Path) -> None:
    """Rewrite a weights file at about a quarter of its size."""
    stored: dict[str, Tensor] = {}
    for name, value in load_file(path).items():
        is_large_matrix = value.dim() > 1 and value.numel() >= _LEAST_QUANTISED
        if is_large_matrix and value.dtype == torch.float32 and not name.endswith(SCALE):
            stored[name + SCALE] = value.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
            stored[name] = (value / stored[name + SCALE]).round().to(torch.int8)
        else:
            stored[name] = value.clone()
    save_tensors(stored, path)
