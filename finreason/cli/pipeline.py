"""The commands that run a flow here and now, with no server to start."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from pydantic import ValidationError
from typer import Argument, Option

from finreason.cli.flow_runner import run_flow
from finreason.core.context import Device
from finreason.core.errors import InputError
from finreason.core.files import absolute_source
from finreason.flows.parameters import PROFILE_HELP, ArithmeticVariant
from finreason.models.profiles import ProfileName, TrainingOptions, Variant
from finreason.models.rmmanr.config import Recall

app = typer.Typer()

_DATASETS = "auto (FinQA, or sample if it cannot be had), finqa, sample, or one that you added."
_SOURCE = "A folder or mirror URL with FinQA's files."
_EVALUATION_FLAGS = {
    "finqa": ("dataset", "source", "split", "facts", "solver"),
    "arithmetic": ("profile", "fast"),
}


def _setting(name: str, **more: Any) -> Any:
    """A flag with the help text that the same setting has in the Prefect UI."""
    return Option(help=TrainingOptions.model_fields[name].description, **more)


Profile = Annotated[ProfileName, Option(help=PROFILE_HELP)]
Dataset = Annotated[str, Option(help=_DATASETS)]
Source = Annotated[str, Option(help=_SOURCE, metavar="DIR_OR_URL", callback=absolute_source)]
Encoder = Annotated[str, _setting("encoder")]
StartFrom = Annotated[str, _setting("start_from", metavar="MODEL")]
Where = Annotated[Device, _setting("device")]
Seed = Annotated[int, _setting("seed", min=0, max=2**31 - 1)]
Model = Annotated[str, Option(help="champion, an id, a system for its newest, or a folder.")]
Force = Annotated[bool, Option("--force", help="Redo work even if its inputs have not changed.")]


@app.command()
def run(
    profile: Profile = "quick",
    dataset: Dataset = "auto",
    source: Source = "",
    encoder: Encoder = "",
    start_from: StartFrom = "",
    device: Where = "auto",
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Run the whole pipeline: validate the data, train both models, and print the results."""
    run_flow("pipeline", **locals())


@app.command()
def train(
    context: typer.Context,
    variant: Annotated[Literal[Variant, ArithmeticVariant], Argument(help="The system to train.")],
    profile: Profile = "quick",
    device: Where = "auto",
    seed: Seed = 0,
    force: Force = False,
    dataset: Dataset = "auto",
    source: Source = "",
    encoder: Encoder = "",
    start_from: StartFrom = "",
    heads: Annotated[int, _setting("heads")] = 4,
    recall: Annotated[Recall, _setting("recall")] = "both",
    selector_threshold: Annotated[int, _setting("selector_threshold")] = 1,
    additions: Annotated[bool, _setting("additions")] = True,
    encoder_layers: Annotated[int | None, _setting("encoder_layers", min=1)] = None,
    max_tokens: Annotated[int | None, _setting("max_tokens", min=1)] = None,
    epochs: Annotated[int | None, _setting("epochs", min=1)] = None,
    batch_size: Annotated[int | None, _setting("batch_size", min=1)] = None,
    accumulation: Annotated[int, _setting("accumulation")] = 1,
    processes: Annotated[int, _setting("processes")] = 1,
    learning_rate: Annotated[float | None, _setting("learning_rate")] = None,
    encoder_learning_rate: Annotated[float | None, _setting("encoder_learning_rate")] = None,
) -> None:
    """Train one model and evaluate it. One that beats the champion on dev is promoted."""
    if variant in get_args(ArithmeticVariant):
        shared = {
            "variant": variant,
            "profile": profile,
            "device": device,
            "seed": seed,
            "force": force,
        }
        _refuse_flags(context, allowed=set(shared), subject=variant)
        run_flow("train_metarule", **shared)
    else:
        options = _training_options(context.params)
        run_flow("train", options=options, dataset=dataset, source=source, force=force)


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
    profile: Annotated[
        ProfileName, Option(help="For an arithmetic model: smoke asks only a few problems.")
    ] = "quick",
    fast: Annotated[
        bool, Option("--fast", help="For an arithmetic model: the formatter pairs the columns.")
    ] = False,
    force: Force = False,
) -> None:
    """Score a stored model, on a dataset's questions or on the arithmetic test sets."""
    from finreason.models.checkpoint import read_manifest
    from finreason.registry.models import find_any_model, kind_of

    manifest = read_manifest(find_any_model(model))  # a mistake need not wait for Prefect to start
    allowed = {"model", "force", *_EVALUATION_FLAGS[kind_of(manifest)]}
    _refuse_flags(context, allowed, subject=manifest.system)
    run_flow("evaluate", **context.params)


@app.command()
def ablate(
    profile: Profile = "quick",
    dataset: Dataset = "auto",
    source: Source = "",
    seeds: Annotated[int, Option(min=1, max=100, help="Seeds for each of the four variants.")] = 2,
    encoder: Encoder = "",
    device: Where = "auto",
    force: Force = False,
) -> None:
    """Train the cells of the paper's ablations and score them on dev. Stop and rerun at will."""
    run_flow("ablate", **locals())


@app.command()
def evaluate_llm(
    name: Annotated[str, Argument(help="A language model's name on the hub, or its folder.")],
    per_set: Annotated[int, Option(min=1, help="Problems to ask from each test set.")] = 10,
    device: Where = "auto",
    force: Force = False,
) -> None:
    """Put MetaRuleGPT's arithmetic problems to a Hugging Face language model."""
    run_flow("evaluate_llm", **locals())


@app.command()
def answer(
    questions: Annotated[
        Path,
        Argument(exists=True, dir_okay=False, help="CSV or JSON with `report` and `question`."),
    ],
    model: Model = "champion",
) -> None:
    """Answer a file of questions about your own reports, and store the answers in the warehouse."""
    from finreason.registry.models import find_model

    find_model(model, "finqa")
    run_flow("answer", questions=str(questions.resolve()), model=model)


@app.command()
def nightly(
    tolerance: Annotated[
        float, Option(min=0, max=1, help="The fall in dev accuracy to overlook: 0.01 is one point.")
    ] = 0.0,
    profile: Annotated[ProfileName, Option(help="smoke tries only a few problems.")] = "quick",
) -> None:
    """Do the nightly run now: check the data and the champions, and rebuild the report."""
    run_flow("nightly", **locals())


def _training_options(flags: dict[str, Any]) -> TrainingOptions:
    chosen = {
        name: flags[name] for name in TrainingOptions.model_fields if flags.get(name) is not None
    }
    try:
        return TrainingOptions(**chosen)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{_flag(str(fault['loc'][0]))}: {fault['msg']}.") from None


def _refuse_flags(context: typer.Context, allowed: set[str], subject: str) -> None:
    for name in sorted(context.params.keys() - allowed):
        source = context.get_parameter_source(name)
        if source and source.name != "DEFAULT":
            raise InputError(f"{_flag(name)} is not a setting of {subject}. Leave it out.")


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
