"""The base of every config: frozen, and strict about unknown names."""

from pydantic import BaseModel, ConfigDict


class Config(BaseModel):
    """A new field changes the ids of stored models, unless `added_settings` has a row for it."""

    model_config = ConfigDict(frozen=True, extra="forbid")
