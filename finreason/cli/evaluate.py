"""`finreason evaluate`, which picks one of four flows by the model that it is given."""

from typing import Annotated, Any, Literal

import typer
from typer import Option

from finreason.cli.flags import Force, Source, Where, refuse_flags, without_fallback
from finreason.cli.flow_runner import run_flow
from finreason.core.errors import InputError
from finreason.models.profiles import ProfileName
from finreason.models.prompted import settings
from finreason.models.prompted.settings import Context, Style

app = typer.Typer()

_ALWAYS = {"model", "device", "force"}
_QUESTIONS = {"dataset", "source", "split", "solver", "limit"}
_PROMPTED = {"prompt", "shots", "samples", "max_tokens", "limit"}
_PROMPTED |= {"concurrency", "input_price", "output_price"}
_FLAGS = {
    "evaluate": _QUESTIONS | {"facts"},
    "evaluate.evaluate_arithmetic": {"profile"},
    "evaluate_prompted": _QUESTIONS | _PROMPTED | {"context"},
    "evaluate_prompted.evaluate_prompted_arithmetic": _PROMPTED,
}
_MODEL = (
    "champion, an id, a system for its newest, or a folder. Or a language model: "
    "llm:NAME from Hugging Face, or openai:NAME at OPENAI_BASE_URL."
)


def _for_prompts(help_text: str, *names: str, **more: Any) -> Any:
    return Option(*names, help=help_text, rich_help_panel="Language models", **more)


@app.command()
def evaluate(
    command: typer.Context,
    model: Annotated[str, Option(help=_MODEL)] = "champion",
    dataset: Annotated[
        list[str] | None,
        Option(
            help="One or several. By default, what the model learned from.",
            callback=without_fallback,
        ),
    ] = None,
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
    device: Where = "auto",
    force: Force = False,
    prompt: Annotated[
        Style | None,
        _for_prompts(
            "Ask for the answer, for reasoning first, or for a program.",
            show_default="program; direct for arithmetic",
        ),
    ] = None,
    shots: Annotated[
        int, _for_prompts("Worked examples from train.", min=0, max=settings.MAX_SHOTS)
    ] = 0,
    samples: Annotated[
        int, _for_prompts("Replies that vote on each answer.", min=1, max=settings.MAX_SAMPLES)
    ] = 1,
    context: Annotated[
        Context, _for_prompts("The whole page, or the retriever's best facts.")
    ] = "page",
    arithmetic: Annotated[
        bool, _for_prompts("Ask the arithmetic test sets; --limit is of each.", "--arithmetic")
    ] = False,
    max_tokens: Annotated[
        int, _for_prompts("The longest reply. One that is cut off is wrong.", min=1)
    ] = settings.DEFAULT_MAX_TOKENS,
    concurrency: Annotated[
        int, _for_prompts("Requests at once, to a server.", min=1, max=settings.MAX_CONCURRENCY)
    ] = settings.DEFAULT_CONCURRENCY,
    input_price: Annotated[float | None, _for_prompts("Of a million tokens read.", min=0)] = None,
    output_price: Annotated[
        float | None, _for_prompts("Of a million tokens written.", min=0)
    ] = None,
) -> None:
    """Score a stored model or a language model, on a dataset's questions or on arithmetic."""
    flow, subject = _flow_for(model, arithmetic)
    flags = _ALWAYS | _FLAGS[flow]
    # A mistake need not wait for Prefect to start.
    refuse_flags(command, flags | ({"arithmetic"} if "arithmetic" in flow else set()), subject)
    if settings.is_language_model(model):
        settings.Prompting(model)
        settings.Service(concurrency, input_price, output_price)
        if model.startswith(settings.SERVED):
            settings.server_connection()
    run_flow(flow, **{name: value for name in flags if (value := command.params[name]) is not None})


def _flow_for(model: str, arithmetic: bool) -> tuple[str, str]:
    """The flow, and what it scores."""
    if settings.is_language_model(model):
        if arithmetic:
            return "evaluate_prompted.evaluate_prompted_arithmetic", f"{model} on arithmetic"
        return "evaluate_prompted", model
    from finreason.models.checkpoint import read_manifest
    from finreason.registry.models import find_any_model, kind_of

    manifest = read_manifest(find_any_model(model))
    flows = {"finqa": "evaluate", "arithmetic": "evaluate.evaluate_arithmetic"}
    if kind_of(manifest) not in flows:
        raise InputError(
            f"{model} is scored when it is trained. Run `finreason train {manifest.system}`."
        )
    return flows[kind_of(manifest)], manifest.system
