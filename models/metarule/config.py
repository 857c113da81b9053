"""The recipes for MetaRuleGPT and its controls. Importing this does not import torch."""

from typing import Literal

from pydantic import Field

from finreason.models.config import Config
from finreason.models.profiles import ProfileName
from finreason.models.training.config import TrainingConfig

Control = Literal["whole_sum", "heldout"]

CERTIFIED = "metarulegpt"
UNCERTIFIED = "metarule_uncertified"
HELD_OUT = "metarule_heldout"
WHOLE_SUM = "whole_sum_control"


class NetworkConfig(Config):
    layers: int = 2
    width: int = 64
    heads: int = 4
    context: int = 96  # bytes: far more than a window needs, and room for a whole 30-digit sum


class MetaRuleRecipe(Config):
    network: NetworkConfig = NetworkConfig()
    training: TrainingConfig
    epoch_steps: int
    held_out_share: float = Field(0, ge=0, lt=1)
    whole_sum_digits: int = 0  # above 0, it is taught whole sums up to this long, and no rules


def metarule_recipe(profile: ProfileName, control: Control | None = None) -> MetaRuleRecipe:
    """Every profile but `smoke` is the same: a network cannot do better than its certificate."""
    is_whole_sum = control == "whole_sum"
    epochs, epoch_steps = (12, 250) if is_whole_sum else (20, 100)
    if profile == "smoke":
        epochs, epoch_steps = 1, 10
    return MetaRuleRecipe(
        training=TrainingConfig(
            epochs=epochs,
            batch_size=128 if is_whole_sum else 64,
            learning_rate=3e-3 if is_whole_sum else 5e-3,
            betas=(0.9, 0.98),
            weight_decay=0.05,
            warmup=0.02,
            decay_from=0.15 if is_whole_sum else 0.4,
            stop_at=1.0,
            # Rounding differs by processor, and can leave a window unlearnt as the rate runs out.
            spare_epochs=0 if control or profile == "smoke" else 30,
            bf16=False,
        ),
        epoch_steps=epoch_steps,
        held_out_share=0.2 if control == "heldout" else 0,
        whole_sum_digits=5 if control == "whole_sum" else 0,
    )
