"""`finreason train`, whose flags follow from the table of families and the training options."""

import inspect
from typing import Annotated, Any

import typer
from pydantic import ValidationError
from typer import Argument, Option

from finreason.cli.flags import (
    FINQA,
    Dataset,
    Force,
    GateTolerance,
    Promote,
    RequireSignificance,
    Source,
    Splits,
    flag,
    refuse_flags,
)
from finreason.cli.flow_runner import run_flow
from finreason.core.errors import InputError
from finreason.models.families import FAMILIES, Kind, family_of
from finreason.models.profiles import TrainingOptions

app = typer.Typer()

_FLOWS: dict[Kind, str] = {
    "finqa": "train",
    "arithmetic": "train_metarule",
    "concepts": "train_concepts",
    "filings": "train_finder",
}
_SYSTEMS = ", ".join(name for family in FAMILIES for name in family.variants)


def train(
    context: typer.Context,
    variant: Annotated[str, Argument(help=f"{_SYSTEMS}, or a family that you installed.")],
    dataset: Dataset = FINQA,
    source: Source = "",
    split: Splits = "both",
    promote: Promote = True,
    force: Force = False,
    gate_tolerance: GateTolerance = None,
    require_significance: RequireSignificance = False,
    **choices: Any,
) -> None:
    """Train one model and evaluate it. One that passes the gate is promoted."""
    family = family_of(variant)
    if family.flags is not None:
        refuse_flags(context, allowed={"variant", *family.flags}, subject=variant)
        run_flow(_FLOWS[family.kind], **{name: context.params[name] for name in family.flags})
        return
    run_flow(
        _FLOWS[family.kind],
        options=_validated(variant, choices),
        dataset=dataset,
        source=source,
        split=split,
        promote=promote,
        force=force,
        gate_tolerance=gate_tolerance,
        require_significance=require_significance,
    )


def sweep(
    variant: Annotated[str, Argument(help="The system to train, as for `train`.")],
    learning_rates: Annotated[str, Option(help="Such as 1e-3,2e-3.")] = "",
    seeds: Annotated[str, Option(help="Such as 0,1,2.")] = "",
    dataset: Dataset = FINQA,
    source: Source = "",
    force: Force = False,
    **choices: Any,
) -> None:
    """Train a model for each learning rate and seed, and score it on dev. Nothing is promoted."""
    run_flow(
        "sweep",
        options=_validated(variant, choices),
        learning_rates=learning_rates,
        seeds=seeds,
        dataset=dataset,
        source=source,
        force=force,
    )


def _validated(variant: str, choices: dict[str, Any]) -> TrainingOptions:
    try:
        return TrainingOptions(variant=variant, **choices)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{flag(str(fault['loc'][0]))}: {fault['msg']}.") from None


def _option_flags() -> list[inspect.Parameter]:
    return [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=field.default,
            annotation=Annotated[
                field.annotation,
                Option(help=field.description, show_default=bool(field.default) or name == "seed"),
            ],
        )
        for name, field in TrainingOptions.model_fields.items()
        if name != "variant"
    ]


# Typer reads the signature, in which `choices` becomes a flag for each option.
for _command in (train, sweep):
    _own = list(inspect.signature(_command).parameters.values())[:-1]
    _command.__signature__ = inspect.Signature(_own + _option_flags())  # type: ignore[union-attr]
    app.command()(_command)
