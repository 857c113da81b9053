from typing import Annotated, Any, Literal

from prefect import flow
from prefect.runtime import deployment, flow_run
from pydantic import Field

from finreason.core.context import run_context
from finreason.core.errors import InputError
from finreason.core.example import Split
from finreason.flows.parameters import ComputeDevice, Force, Source, Text
from finreason.flows.prepare_data import prepare_data
from finreason.models.checkpoint import read_manifest
from finreason.models.profiles import ProfileName
from finreason.models.prompted import settings
from finreason.models.prompted.settings import Context, Prompting, Service, Style
from finreason.registry.datasets import dataset_names
from finreason.registry.models import find_any_model, kind_of
from finreason.registry.solvers import SolverName
from finreason.stages.evaluation.models import Facts
from finreason.tasks.arithmetic import solve_test_sets
from finreason.tasks.dag import Stage, running_dag
from finreason.tasks.evaluation import predict_and_score
from finreason.tasks.prompted import prompt_and_score, prompt_with_arithmetic, reply_summaries
from finreason.tasks.remote import gpu_deployment
from finreason.tasks.stage import is_deployed
from finreason.tasks.summary import arithmetic_summary, publish, question_summaries

Price = Annotated[float, Field(ge=0, allow_inf_nan=False)] | None

_ON_GPU = "evaluate-gpu"


@flow(flow_run_name="evaluate {model}")
def evaluate(
    model: Text = "champion",
    dataset: Text = "",
    source: Source = "",
    split: Literal["dev", "test", "both"] = "dev",
    facts: Facts = "retrieved",
    solver: SolverName = "float",
    profile: ProfileName = "quick",
    force: Force = False,
    device: ComputeDevice = "auto",
    limit: Annotated[int, Field(ge=0)] = 0,
    prompt: Literal["auto", Style] = "auto",
    shots: Annotated[int, Field(ge=0, le=settings.MAX_SHOTS)] = 0,
    samples: Annotated[int, Field(ge=1, le=settings.MAX_SAMPLES)] = 1,
    context: Context = "page",
    arithmetic: bool = False,
    max_tokens: Annotated[int, Field(ge=1)] = settings.DEFAULT_MAX_TOKENS,
    concurrency: Annotated[
        int, Field(ge=1, le=settings.MAX_CONCURRENCY)
    ] = settings.DEFAULT_CONCURRENCY,
    input_price: Price = None,
    output_price: Price = None,
) -> str:
    """Score a stored model or a language model: on a dataset's questions, or on arithmetic.

    The dataset, source, split, facts and solver apply only to questions.

    Args:
        model: champion, a model's id, or a system for its newest. Or a language model: llm:NAME
            from Hugging Face, or openai:NAME at the worker's OPENAI_BASE_URL.
        dataset: finqa, sample or a dataset of your own. Empty: the one that the model learned from.
        split: Choose between models on dev, and keep test for reporting.
        facts: Gold facts show what retrieval's mistakes cost. Only retrieved facts give a result.
        solver: What executes the programs: floating point, or MetaRuleGPT.
        profile: For an arithmetic model: smoke asks a few short problems, the others all of them.
        limit: Ask only the first so many questions, and label the result a part. 0: all.
        prompt: What a language model writes: the answer (direct), reasoning first (cot), or a
            program. auto: a program, but direct for arithmetic.
        shots: For a language model: how many worked examples from train it is shown.
        samples: For a language model: how many replies vote on each answer.
        context: For a language model: the whole page, or only the retriever's best facts.
        arithmetic: For a language model: ask the arithmetic test sets, not a dataset.
        max_tokens: For a language model: the longest reply. One that is cut off is wrong.
        concurrency: For an openai: model: how many requests are sent at once.
        input_price: For a language model: the price of a million tokens read.
        output_price: For a language model: the price of a million tokens written.
    """
    splits: list[Split] = ["dev", "test"] if split == "both" else [split]
    if not settings.is_language_model(model):
        manifest = read_manifest(find_any_model(model))
        if kind_of(manifest) == "arithmetic":
            with run_context(force=force, device=device):
                model_id = solve_test_sets(model, profile)
            publish(arithmetic_summary(model_id, manifest.model_id))
            return model_id
        dataset = _prepared(dataset, source, default=manifest.dataset)
        with run_context(force=force, device=device):
            predict_and_score(model, dataset, splits, facts, solver, limit or None)
        publish(*question_summaries([manifest.model_id], dataset, facts, solver))
        return manifest.model_id

    if facts == "gold":
        raise InputError("A language model reads the page or retrieved facts. Choose by `context`.")
    usual: Style = "direct" if arithmetic else "program"
    style = usual if prompt == "auto" else prompt
    prompting = Prompting(model, style, shots, samples, context, max_tokens)
    service = Service(concurrency, input_price, output_price)
    dataset = "" if arithmetic else _prepared(dataset, source, default="finqa")
    with run_context(force=force, device=device):
        if model.startswith(settings.LOCAL) and _may_hand_over():
            model_id = _on_gpu_pool(flow_run.parameters | {"dataset": dataset, "source": ""})
        elif arithmetic:
            model_id = prompt_with_arithmetic(prompting, service, limit or None)
        else:
            model_id = prompt_and_score(prompting, service, dataset, splits, solver, limit or None)
    if arithmetic:
        scores = arithmetic_summary(model_id)
        scores = scores._replace(title=scores.title + (" (part)" if limit else ""))
        publish(scores, *reply_summaries(model_id))
    else:
        publish(*question_summaries([model_id], dataset, facts, solver), *reply_summaries(model_id))
    return model_id


def _may_hand_over() -> bool:
    return is_deployed() and deployment.name != _ON_GPU and bool(gpu_deployment(_ON_GPU))


def _on_gpu_pool(parameters: dict[str, Any]) -> str:
    with running_dag() as dag:
        evaluated = dag.add(Stage("evaluate on the gpu pool", evaluate, _ON_GPU), **parameters)
    return str(evaluated.result())


def _prepared(dataset: str, source: str, default: str) -> str:
    """A public dataset that a person names is checked against its source; a parent has done so."""
    name = dataset or ("finqa" if source else default)
    is_asked_for = dataset in ("finqa", "sample") and flow_run.parent_flow_run_id is None
    if source or is_asked_for or name not in dataset_names():
        return prepare_data(name, source)
    return name
