"""The parameters that several flows' forms share, with their help text. Imports no Prefect."""

from typing import Annotated, Literal

from pydantic import Field

from finreason.core.context import Device
from finreason.models.profiles import ProfileName, TrainingOptions

ArithmeticVariant = Literal["metarulegpt", "metarule_heldout", "whole_sum_control"]

PROFILE_HELP = "On 2 cores smoke takes a minute, quick 15 and cpu 90; gpu and paper need a GPU."
SPLIT_HELP = "What to evaluate on: dev for an experiment, both to report a finished model."
PROMOTE_HELP = "Make the model champion if it beats the present one on dev."

Profile = Annotated[ProfileName, Field(description=PROFILE_HELP)]
DatasetName = Annotated[
    str, Field(description="finqa, sample (synthetic), or a name given to `finreason dataset add`.")
]
Source = Annotated[
    str,
    Field(
        description="A folder or mirror URL with FinQA. Empty: FINREASON_FINQA, or the download."
    ),
]
Seed = Annotated[int, Field(ge=0, lt=2**31, description="Seeds the weights and the data's order.")]
ComputeDevice = Annotated[
    Device, Field(description="Where to compute; auto takes a GPU if there is one.")
]
Encoder = Annotated[
    str, Field(description="A Hugging Face encoder's name or folder. Empty: the profile's own.")
]
StartFrom = Annotated[
    str, Field(description=TrainingOptions.model_fields["start_from"].description)
]
Splits = Annotated[Literal["dev", "both"], Field(description=SPLIT_HELP)]
Promote = Annotated[bool, Field(description=PROMOTE_HELP)]
Model = Annotated[str, Field(description="champion, a model's id, or a system for its newest.")]
Force = Annotated[bool, Field(description="Redo the work even if its inputs have not changed.")]
OnlyTrain = Annotated[
    bool,
    Field(description="Skip the steps before and after training, as a parent run does them."),
]
