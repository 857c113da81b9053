from typing import Annotated

from pydantic import Field

from finreason.tasks.flow_runs import named_flow
from finreason.tasks.remote import fetch_and_train

ModelId = Annotated[
    str, Field(pattern=r"^\w[\w.-]*$", description="A model that has a job in the store.")
]


@named_flow("train {model_id} from the store")
def train_from_store(model_id: ModelId) -> None:
    """Started by `train` and `train-metarule` when FINREASON_STORE is set: start those instead."""
    fetch_and_train(model_id)
