"""Chooses where a network runs."""

import torch

from finreason.core.errors import InputError
from finreason.models.training.config import Device


def resolve_device(wanted: Device, processes: int = 1) -> Device:
    """`auto` is the best there is. Asking for a GPU that is not there is an error."""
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
    return device
