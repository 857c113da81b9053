"""The flags that several commands share."""

from typing import Annotated, Any, Literal

import typer
from typer import Option

from finreason.core.context import Device
from finreason.core.errors import InputError
from finreason.core.example import names_in
from finreason.core.files import absolute_source
from finreason.flows.parameters import (
    DATASET_HELP,
    GATE_HELP,
    PROFILE_HELP,
    PROMOTE_HELP,
    SIGNIFICANCE_HELP,
    SPLIT_HELP,
)
from finreason.models.profiles import ProfileName, TrainingOptions

FINQA, AUTO = ["finqa"], ["auto"]  # as defaults of --dataset, which may be repeated

_SOURCE = (
    "A folder or mirror URL with FinQA's files, or else with TAT-QA's; "
    "for `concepts` and `finder`, with filings."
)


def _setting(name: str, **more: Any) -> Any:
    """A flag with the help text that the same setting has in the Prefect UI."""
    return Option(help=TrainingOptions.model_fields[name].description, **more)


def without_fallback(names: list[str] | None) -> list[str]:
    """Only `run` may let synthetic data stand in for FinQA."""
    return ["finqa" if name == "auto" else name for name in names_in(",".join(names or ()))]


Profile = Annotated[ProfileName, Option(help=PROFILE_HELP)]
Dataset = Annotated[list[str], Option(help=DATASET_HELP, callback=without_fallback)]
Source = Annotated[str, Option(help=_SOURCE, metavar="DIR_OR_URL", callback=absolute_source)]
Encoder = Annotated[str, _setting("encoder")]
StartFrom = Annotated[str, _setting("start_from", metavar="MODEL")]
Where = Annotated[Device, _setting("device")]
Seed = Annotated[int, _setting("seed", min=0, max=2**31 - 1)]
Processes = Annotated[int, _setting("processes", min=1, max=64)]
Splits = Annotated[Literal["dev", "both"], Option(help=SPLIT_HELP)]
Promote = Annotated[bool, Option(help=PROMOTE_HELP)]
GateTolerance = Annotated[float | None, Option(min=0, max=1, help=GATE_HELP)]
RequireSignificance = Annotated[bool, Option("--require-significance", help=SIGNIFICANCE_HELP)]
Model = Annotated[str, Option(help="champion, an id, a system for its newest, or a folder.")]
Force = Annotated[bool, Option("--force", help="Redo work even if its inputs have not changed.")]


def refuse_flags(context: typer.Context, allowed: set[str], subject: str) -> None:
    for name in sorted(context.params.keys() - allowed):
        source = context.get_parameter_source(name)
        if source and source.name != "DEFAULT":
            raise InputError(f"{flag(name)} is not a setting of {subject}. Leave it out.")


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
