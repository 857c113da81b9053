"""The ranker's settings. Importing this does not import torch."""

from pydantic import Field, PositiveInt

from finreason.models.config import Config


class RankerConfig(Config):
    members: PositiveInt  # small networks whose scores are averaged
    width: PositiveInt = 128
    dropout: float = Field(default=0.2, ge=0, lt=1)
