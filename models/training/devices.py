"""Chooses where a network runs."""

import torch

from finreason.core.context import Device, current_context
from finreason.core.errors import InputError


def resolve_device(processes: int = 1) -> Device:
    """The run's device: `auto` is the best there is, and a GPU that is not there is an error."""
    wanted = current_context().device
    available: dict[Device, bool] = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    device = next(name for name in available if available[name]) if wanted == "auto" else wanted
    if not available[device]:
        raise InputError(
            f"This machine has no {device} device that PyTorch can use. Use --device cpu or auto."
        )
    gpus = torch.cuda.device_count() if device == "cuda" else 1
    if device != "cpu" and processes > gpus:
        raise InputError(
            f"--processes {processes} needs a GPU for each, and this machine has {gpus}. "
            "Lower it, or use --device cpu."
        )
    if device == "cuda":
        # An H100 would take cuDNN's attention, which plans each new shape of batch afresh and is
        # reported to give NaN gradients under a mask (pytorch#196678). Flash, efficient and
        # plain attention remain.
        torch.backends.cuda.enable_cudnn_sdp(False)
    return device


def has_native_bf16() -> bool:
    """Older GPUs, such as the T4, emulate it, which is slower than float32."""
    return torch.cuda.is_bf16_supported(including_emulation=False)
