"""The parameters that several flows' forms share, with their help text. Imports no Prefect."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, StringConstraints

from finreason.core.context import Device
from finreason.core.example import Split, names_in
from finreason.models.profiles import ProfileName, TrainingOptions

ArithmeticVariant = Literal["metarulegpt", "metarule_heldout", "whole_sum_control"]

PROFILE_HELP = "On 2 cores smoke takes a minute, quick 10 and cpu 45; gpu and paper need a GPU."
SPLIT_HELP = "What to evaluate on: dev for an experiment, both to report a finished model."
PROMOTE_HELP = "Make the model champion if it passes the gate on the watched datasets' dev."
_POLICY = "0.01 is one point. Default: the stored policy's."
GATE_HELP = f"How far behind the champion it may be on other watched datasets. {_POLICY}"
NIGHTLY_HELP = f"The fall in dev accuracy to overlook. {_POLICY}"
SIGNIFICANCE_HELP = "Refuse a gain that is within noise, even if the stored policy allows one."
DATASET_HELP = (
    "finqa, tatqa, sample (synthetic), or one that you added. "
    "Several, such as finqa,tatqa, are trained on together and scored apart."
)
VARIANTS_HELP = "Further systems to train beside the usual ones, such as rmnr,manr,baseline."

Text = Annotated[str, StringConstraints(strip_whitespace=True)]
Profile = Annotated[ProfileName, Field(description=PROFILE_HELP)]
DatasetNames = Annotated[Text, AfterValidator(lambda names: ",".join(names_in(names)))]
DatasetName = Annotated[DatasetNames, Field(description=DATASET_HELP)]
Source = Annotated[
    Text,
    Field(
        description="A folder or mirror URL with FinQA, or else with TAT-QA. "
        "Empty: FINREASON_FINQA or FINREASON_TATQA, or the download."
    ),
]
Seed = Annotated[int, Field(ge=0, lt=2**31, description="Seeds the weights and the data's order.")]
ComputeDevice = Annotated[
    Device, Field(description="Where to compute; auto takes a GPU if there is one.")
]
Encoder = Annotated[
    Text, Field(description="A Hugging Face encoder's name or folder. Empty: the profile's own.")
]
StartFrom = Annotated[
    Text, Field(description=TrainingOptions.model_fields["start_from"].description)
]
Splits = Annotated[Literal["dev", "both"], Field(description=SPLIT_HELP)]
Promote = Annotated[bool, Field(description=PROMOTE_HELP)]
GateTolerance = Annotated[float | None, Field(ge=0, le=1, description=GATE_HELP)]
RequireSignificance = Annotated[bool, Field(description=SIGNIFICANCE_HELP)]
Model = Annotated[Text, Field(description="champion, a model's id, or a system for its newest.")]
Force = Annotated[bool, Field(description="Redo the work even if its inputs have not changed.")]
Variants = Annotated[Text, Field(description=VARIANTS_HELP)]
Processes = Annotated[
    int, Field(ge=1, le=64, description=TrainingOptions.model_fields["processes"].description)
]
ScoredSplit = Annotated[
    Literal["dev", "test", "both"],
    Field(description="Choose between models on dev, and keep test for reporting."),
]
Solver = Annotated[
    Literal["float", "metarule"],
    Field(description="What executes the programs: floating point, or MetaRuleGPT."),
]
Limit = Annotated[
    int,
    Field(ge=0, description="Ask only the first so many questions, labelled as a part. 0: all."),
]


def splits_of(choice: ScoredSplit) -> list[Split]:
    return ["dev", "test"] if choice == "both" else [choice]
