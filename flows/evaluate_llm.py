from typing import Annotated

from prefect import flow
from pydantic import Field

from finreason.core.context import run_context
from finreason.flows.parameters import ComputeDevice, Force, Text
from finreason.tasks.arithmetic import question_language_model
from finreason.tasks.summary import arithmetic_summary, publish


@flow(flow_run_name="evaluate {name} on arithmetic")
def evaluate_llm(
    name: Text = "HuggingFaceTB/SmolLM2-135M-Instruct",
    per_set: Annotated[int, Field(ge=1)] = 10,
    device: ComputeDevice = "auto",
    force: Force = False,
) -> None:
    """Put MetaRuleGPT's arithmetic problems to a Hugging Face language model.

    Args:
        name: The model's name on the hub, or its folder. Code that comes with a model is never run.
        per_set: How many problems of each test set to ask.
    """
    with run_context(force=force, device=device):
        publish(arithmetic_summary(question_language_model(name, per_set)))
