"""`finreason evaluate` and `finreason evaluate-llm`."""

from typing import Annotated, Literal

import typer
from typer import Argument, Option

from finreason.cli.flags import Force, Model, Source, Where, refuse_flags
from finreason.cli.flow_runner import run_flow
from finreason.models.profiles import ProfileName

app = typer.Typer()

_ALWAYS = {"model", "device", "force"}
_FLAGS = {
    "finqa": {"dataset", "source", "split", "facts", "solver", "limit"},
    "arithmetic": {"profile", "fast"},
}


@app.command()
def evaluate(
    context: typer.Context,
    model: Model = "champion",
    dataset: Annotated[str, Option(help="By default, the one that the model learned from.")] = "",
    source: Source = "",
    split: Annotated[
        Literal["dev", "test", "both"], Option(help="Choose on dev; keep test for reporting.")
    ] = "dev",
    facts: Annotated[
        Literal["retrieved", "gold"], Option(help="Gold facts show what retrieval's mistakes cost.")
    ] = "retrieved",
    solver: Annotated[
        Literal["float", "metarule"], Option(help="What executes the programs.")
    ] = "float",
    limit: Annotated[
        int | None, Option(min=1, help="Only the first so many questions, labelled as a part.")
    ] = None,
    profile: Annotated[
        ProfileName, Option(help="For an arithmetic model: smoke asks only a few problems.")
    ] = "quick",
    fast: Annotated[
        bool, Option("--fast", help="For an arithmetic model: use scripted rule set 1.")
    ] = False,
    device: Where = "auto",
    force: Force = False,
) -> None:
    """Score a stored model, on a dataset's questions or on the arithmetic test sets."""
    from finreason.models.checkpoint import read_manifest
    from finreason.registry.models import find_any_model, kind_of

    manifest = read_manifest(find_any_model(model))  # a mistake need not wait for Prefect to start
    refuse_flags(context, _ALWAYS | _FLAGS[kind_of(manifest)], subject=manifest.system)
    run_flow(
        "evaluate",
        model=model,
        dataset=dataset,
        source=source,
        split=split,
        facts=facts,
        solver=solver,
        limit=limit or 0,
        profile=profile,
        fast=fast,
        device=device,
        force=force,
    )


@app.command()
def evaluate_llm(
    name: Annotated[str, Argument(help="A language model's name on the hub, or its folder.")],
    per_set: Annotated[int, Option(min=1, help="Problems to ask from each test set.")] = 10,
    device: Where = "auto",
    force: Force = False,
) -> None:
    """Put MetaRuleGPT's arithmetic problems to a Hugging Face language model."""
    run_flow("evaluate_llm", name=name, per_set=per_set, device=device, force=force)
