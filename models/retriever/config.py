"""The retriever's settings. Importing this does not import LightGBM."""

from finreason.models.config import Config


class BoostingConfig(Config):
    trees: int
    leaves: int = 31
    learning_rate: float = 0.1
