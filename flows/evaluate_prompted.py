"""Scoring a language model: on a dataset's questions, or on arithmetic."""

from typing import Annotated

from prefect.context import FlowRunContext
from prefect.runtime import deployment, flow_run
from pydantic import Field

from finreason.core.context import run_context
from finreason.flows.parameters import (
    ComputeDevice,
    Force,
    Limit,
    ScoredSplit,
    Solver,
    Source,
    Text,
    splits_of,
)
from finreason.flows.prepare_data import prepared
from finreason.models.prompted import settings
from finreason.models.prompted.settings import Context, Prompting, Service, Style
from finreason.tasks.dag import Stage, running_dag
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.prompted import prompt_and_score, prompt_with_arithmetic, reply_summaries
from finreason.tasks.remote import trains_through_store
from finreason.tasks.stage import is_deployed
from finreason.tasks.summary import arithmetic_summary, publish, question_summaries

LanguageModel = Annotated[
    Text,
    Field(description="llm:NAME from Hugging Face, or openai:NAME at OPENAI_BASE_URL."),
]
Prompt = Annotated[
    Style,
    Field(description="What it writes: the answer (direct), reasoning first (cot), or a program."),
]
Shots = Annotated[
    int, Field(ge=0, le=settings.MAX_SHOTS, description="How many worked examples it is shown.")
]
Samples = Annotated[
    int, Field(ge=1, le=settings.MAX_SAMPLES, description="How many replies vote on each answer.")
]
MaxTokens = Annotated[
    int, Field(ge=1, description="The longest reply. One that is cut off is wrong.")
]
Concurrency = Annotated[
    int,
    Field(ge=1, le=settings.MAX_CONCURRENCY, description="Requests at once, to an openai: model."),
]
_Price = Annotated[float, Field(ge=0, allow_inf_nan=False)] | None
InputPrice = Annotated[_Price, Field(description="The price of a million tokens read.")]
OutputPrice = Annotated[_Price, Field(description="The price of a million tokens written.")]


@named_flow("evaluate {model}")
def evaluate_prompted(
    model: LanguageModel,
    dataset: Text = "",
    source: Source = "",
    split: ScoredSplit = "dev",
    solver: Solver = "float",
    limit: Limit = 0,
    prompt: Prompt = "program",
    shots: Shots = 0,
    samples: Samples = 1,
    context: Context = "page",
    max_tokens: MaxTokens = settings.DEFAULT_MAX_TOKENS,
    concurrency: Concurrency = settings.DEFAULT_CONCURRENCY,
    input_price: InputPrice = None,
    output_price: OutputPrice = None,
    device: ComputeDevice = "auto",
    force: Force = False,
) -> str:
    """Score a language model on a dataset's questions.

    Args:
        dataset: finqa, sample or a dataset of your own. Empty: finqa.
        context: The whole page, or only the retriever's best facts.
    """
    prompting = Prompting(model, prompt, shots, samples, context, max_tokens)
    service = Service(concurrency, input_price, output_price)
    dataset = prepared(dataset, source, default="finqa")
    if _belongs_on_gpu_pool(model):
        model_id = _repeat_on_gpu_pool(dataset=dataset, source="")
    else:
        with run_context(force=force, device=device):
            splits = splits_of(split)
            model_id = prompt_and_score(prompting, service, dataset, splits, solver, limit or None)
    publish(*question_summaries([model_id], dataset, solver=solver), *reply_summaries(model_id))
    return model_id


@named_flow("evaluate {model} on arithmetic")
def evaluate_prompted_arithmetic(
    model: LanguageModel,
    limit: Annotated[int, Field(ge=0)] = 0,
    prompt: Prompt = "direct",
    shots: Shots = 0,
    samples: Samples = 1,
    max_tokens: MaxTokens = settings.DEFAULT_MAX_TOKENS,
    concurrency: Concurrency = settings.DEFAULT_CONCURRENCY,
    input_price: InputPrice = None,
    output_price: OutputPrice = None,
    device: ComputeDevice = "auto",
    force: Force = False,
) -> str:
    """Score a language model on the arithmetic test sets.

    Args:
        limit: Ask only so many problems of each test set, and label the result a part. 0: all.
    """
    prompting = Prompting(model, prompt, shots, samples, max_tokens=max_tokens)
    service = Service(concurrency, input_price, output_price)
    if _belongs_on_gpu_pool(model):
        model_id = _repeat_on_gpu_pool()
    else:
        with run_context(force=force, device=device):
            model_id = prompt_with_arithmetic(prompting, service, limit or None)
    scores = arithmetic_summary(model_id)
    title = scores.title + (" (part)" if limit else "")
    publish(scores._replace(title=title), *reply_summaries(model_id))
    return model_id


def _belongs_on_gpu_pool(model: str) -> bool:
    is_on_cpu_pool = is_deployed() and not str(deployment.name).endswith("-gpu")
    return model.startswith(settings.LOCAL) and is_on_cpu_pool and not trains_through_store()


def _repeat_on_gpu_pool(**changes: str) -> str:
    """Each of these flows has a second deployment there, named for it."""
    here = FlowRunContext.get()
    if here is None or here.flow is None:
        raise RuntimeError("Only a flow can be repeated")
    with running_dag() as dag:
        stage = Stage("evaluate on the gpu pool", here.flow, f"{here.flow.name}-gpu")
        evaluated = dag.add(stage, **flow_run.parameters | changes)
    return str(evaluated.result())
