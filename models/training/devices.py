"""Chooses where a network runs."""

import torch

from finreason.core.errors import InputError
from finreason.models.training.config import Device


def resolve_device(wanted: Device) -> Device:
    """`auto` is the best there is. Asking for a GPU that is not there is an error."""
    available: dict[Device, bool] = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if wanted == "auto":
        return next(device for device, present in available.items() if present)
    if not available[wanted]:
        raise InputError(
            f"This machine has no {wanted} device that PyTorch can use. Use --device cpu or auto."
        )
    return wanted
