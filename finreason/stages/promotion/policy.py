"""How strict the gate and the nightly run are: one stored policy, in the home's `policy.json`."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from finreason.core.errors import InputError
from finreason.core.files import write_text
from finreason.core.settings import home
from finreason.core.text import read_text


class Policy(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    require_significance: bool = True
    gate_tolerance: float = Field(default=0.01, ge=0, le=1)
    nightly_tolerance: float = Field(default=0.0, ge=0, le=1)
    data_tolerance: float = Field(default=0.05, ge=0, le=1)

    def changed(self, **settings: float | None) -> Self:
        """A setting of None stays as it is."""
        given = {name: value for name, value in settings.items() if value is not None}
        return self.model_validate(self.model_dump() | given)


def stored_policy() -> Policy:
    if not _path().exists():
        return Policy()
    try:
        return Policy.model_validate_json(read_text(_path()))
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join([*map(str, first["loc"]), first["msg"]])
        raise InputError(f"{_path()} cannot be used ({cause}). Correct or delete it.") from error


def store_policy(policy: Policy) -> None:
    write_text(_path(), policy.model_dump_json(indent=2, exclude_defaults=True) + "\n")


def _path() -> Path:
    return home() / "policy.json"
