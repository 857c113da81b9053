"""The ranker's settings. Importing this does not import torch."""

from pydantic import Field, PositiveInt

from finreason.models.config import Config


class RankerConfig(Config):
    members: PositiveInt  # small networks whose scores are averaged
    width: PositiveInt = 128
    dropout: float = Field(default=0.2, ge=0, lt=1)
    # q of the generalised cross-entropy (Zhang and Sabuncu, 2018). With 0, the loss has a floor.
    doubt: float = Field(default=0, ge=0, le=1)
