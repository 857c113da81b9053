"""`finreason evaluate` and `finreason evaluate-llm`."""

from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from finreason.cli.flags import Force, Source, Where, refuse_flags
from finreason.cli.flow_runner import run_flow
from finreason.core.errors import InputError
from finreason.models.profiles import ProfileName
from finreason.models.prompted import settings
from finreason.models.prompted.settings import Context, Style

app = typer.Typer()

_ALWAYS = {"model", "device", "force"}
_FLAGS = {
    "finqa": {"dataset", "source", "split", "facts", "solver", "limit"},
    "arithmetic": {"profile"},
}
_PROMPTED = {"prompt", "shots", "samples", "max_tokens", "limit"}
_PROMPTED |= {"concurrency", "input_price", "output_price"}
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
    # A mistake need not wait for Prefect to start.
    if settings.is_language_model(model):
        asked = {"arithmetic"} if arithmetic else _FLAGS["finqa"] - {"facts"} | {"context"}
        subject = f"{model} on arithmetic" if arithmetic else model
        refuse_flags(command, _ALWAYS | _PROMPTED | asked, subject)
        settings.Prompting(model)
        settings.Service(concurrency, input_price, output_price)
        if model.startswith(settings.SERVED):
            settings.server_connection()
    else:
        from finreason.models.checkpoint import read_manifest
        from finreason.registry.models import find_any_model, kind_of

        manifest = read_manifest(find_any_model(model))
        if kind_of(manifest) not in _FLAGS:
            raise InputError(
                f"{model} is scored when it is trained. Run `finreason train concepts`."
            )
        own = {"arithmetic"} if kind_of(manifest) == "arithmetic" else set()
        refuse_flags(command, _ALWAYS | _FLAGS[kind_of(manifest)] | own, subject=manifest.system)
    run_flow("evaluate", **command.params | {"limit": limit or 0, "prompt": prompt or "auto"})


@app.command()
def evaluate_llm(
    name: Annotated[str, Argument(help="A language model's name on the hub, or its folder.")],
    per_set: Annotated[int, Option(min=1, help="Problems to ask from each test set.")] = 10,
    device: Where = "auto",
    force: Force = False,
) -> None:
    """Put MetaRuleGPT's arithmetic problems to a Hugging Face language model."""
    run_flow("evaluate_llm", name=name, per_set=per_set, device=device, force=force)
