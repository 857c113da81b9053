"""The types of stored columns, and the columns that several tables share."""

import pyarrow as pa

TEXT = pa.string()
TEXTS = pa.list_(pa.string())
INTEGER = pa.int64()
NUMBER = pa.float64()
FLAG = pa.bool_()
DAY = pa.date32()
TIME = pa.timestamp("us", tz="UTC")

SQL_TYPES = {
    TEXT: "VARCHAR",
    TEXTS: "VARCHAR[]",
    INTEGER: "BIGINT",
    NUMBER: "DOUBLE",
    FLAG: "BOOLEAN",
    DAY: "DATE",
    TIME: "TIMESTAMPTZ",
}

Column = tuple[pa.DataType, str]


def table(**columns: Column) -> pa.Schema:
    every_column = {
        "commit_number": (INTEGER, "Counts up with each attempt at a run that is stored."),
        "run_id": (TEXT, "The run; Prefect's flow run id when it ran as a flow."),
        **columns,
    }
    return pa.schema(
        pa.field(name, kind, metadata={"description": description})
        for name, (kind, description) in every_column.items()
    )


MODEL_ID = (TEXT, "The trained model or outside system.")
SYSTEM = (TEXT, "The kind of model (`rmmanr`, `metarulegpt`, ...) or an outside system's name.")
PROFILE = (TEXT, "The profile that the model was trained with.")
DATASET = (TEXT, "`finqa`, `sample` (synthetic) or a name given to `dataset add`.")
SPLIT = (TEXT, "`train`, `dev` or `test`.")
SEED = (INTEGER, "The random seed.")
DATA_HASH = (TEXT, "The content hash of the data.")
MODELS = (TEXT, "On whole reports: the ids of the finder, the concept model and the FinQA model.")
MODEL_HASH = (TEXT, "The content hash of the checkpoint.")
EXAMPLE_ID = (TEXT, "The question's id in its dataset.")
QUESTION = (TEXT, "The question as it was asked.")
CONFIDENCE = (NUMBER, "The model's own probability that its answer is right.")
EVALUATION_ID = (INTEGER, "A model on a split in a run; joins predictions to their summaries.")

EVALUATION_KEYS: dict[str, Column] = {
    "model_id": MODEL_ID,
    "system": SYSTEM,
    "profile": PROFILE,
    "dataset": DATASET,
    "split": SPLIT,
    "facts": (TEXT, "The evidence: `retrieved` (the only real result), `gold` or `external`."),
    "solver": (TEXT, "What executed the programs: `float` or `metarule`."),
    "is_part": (FLAG, "Whether only the split's first questions were asked, by `--limit`."),
    "model_hash": MODEL_HASH,
    "data_hash": DATA_HASH,
    "trained_on": (INTEGER, "How many of the questions are on a page that the model trained on."),
    "stage_version": (INTEGER, "The version of the code that scored the answers."),
    "models": MODELS,
}
