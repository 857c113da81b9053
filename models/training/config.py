"""How a network is trained. Importing this does not import torch."""

from typing import NamedTuple

from pydantic import Field, PositiveFloat, PositiveInt

from finreason.models.config import Config

_SPARE_RATE_FACTOR = 0.1


class TrainingConfig(Config):
    epochs: PositiveInt
    batch_size: PositiveInt
    learning_rate: PositiveFloat
    encoder_learning_rate: PositiveFloat | None = None  # for parameters under `encoder.`
    accumulation: PositiveInt = 1  # batches in one optimiser step, on each process
    processes: PositiveInt = 1
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = 0.01
    decoupled_decay: bool = True  # AdamW; otherwise Adam, which adds the decay to the gradient
    muon: bool = False  # in Adam's place, for the large matrices outside the encoder
    max_gradient_norm: PositiveFloat = 1.0
    # These two are shares of the whole training.
    warmup: float = Field(default=0.05, ge=0, le=1)
    decay_from: float = Field(default=0.05, ge=0, le=1)  # flat until here, then linear to zero
    halve_every: PositiveInt | None = None  # epochs
    stop_at: float | None = None  # a dev score that ends training early
    spare_epochs: int = Field(default=0, ge=0)  # more, at a low rate, while `stop_at` is unmet
    bf16: bool = True  # on GPUs that have it

    def at_rate(self, learning_rate: float) -> "TrainingConfig":
        """With another peak rate; the encoder's keeps its proportion."""
        encoder_rate = self.encoder_learning_rate
        scaled = encoder_rate and encoder_rate * learning_rate / self.learning_rate
        return self.model_copy(
            update={"learning_rate": learning_rate, "encoder_learning_rate": scaled}
        )

    def rate_factor(self, epochs_done: float) -> float:
        """What the learning rates are multiplied by at this point of training."""
        share = epochs_done / self.epochs
        if share > 1:
            return _SPARE_RATE_FACTOR
        rise = min(1.0, share / self.warmup) if self.warmup else 1.0
        fall = (1 - share) / (1 - self.decay_from) if share > self.decay_from else 1.0
        halvings = epochs_done // self.halve_every if self.halve_every else 0
        return rise * fall / 2**halvings


class CurvePoint(NamedTuple):
    epoch: int
    step: int
    loss: float
    dev_score: float
    seconds: float
