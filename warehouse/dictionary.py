"""Prints docs/data-dictionary.md from the schemas and the views."""

import re

from duckdb import DuckDBPyConnection

from finreason.warehouse.layout import Contents
from finreason.warehouse.reader import connect
from finreason.warehouse.schemas.tables import SCHEMAS
from finreason.warehouse.views import Definition, definitions

_INTRODUCTION = """# Data dictionary

Every view in the [warehouse](warehouse.md). Accuracies, shares and their intervals are fractions
from 0 to 1. This page is generated: `python -m finreason.warehouse.dictionary >
docs/data-dictionary.md`.
"""

# Columns that views compute. Stored columns are described in the schemas.
_COMPUTED = {
    "accuracy": "The share that is exactly right.",
    "accuracy_change": "The accuracy minus that of the night before on the same test set.",
    "added_at": "When this version was first stored.",
    "answer_a": "The earlier answer.",
    "answer_b": "The later answer.",
    "answerable": "How many questions have an answer in the report.",
    "answerable_acc": "The share of answerable questions that are right.",
    "answered": "How many questions were answered, not declined.",
    "best_seed_acc": "The best seed's execution accuracy, where `steps` is `all`.",
    "brier_score": "The mean squared gap between confidence and being right; 0 is best.",
    "cached": "How many replies came from the cache.",
    "cut_off": "How many replies reached the limit on tokens.",
    "empty": "How many replies were empty.",
    "failed_requests": "How many requests have no reply.",
    "is_complete": "Whether no request failed. An incomplete run is not ranked.",
    "median_latency": "The median of the replies' latencies, in seconds.",
    "paid": "The cost of those replies that were not in the cache.",
    "refused": "How many replies were refusals.",
    "requests": "How many requests there are: one for each sample of each question.",
    "too_long": "How many prompts did not fit the model.",
    "caveat": "What to know before comparing with this figure.",
    "change": "`fixed` (now right), `broke` (now wrong) or `changed` (another program or answer).",
    "confident": "How many answers have a confidence of 0.9 or more.",
    "confident_precision": "The share of those that are right.",
    "correct": "How many are right.",
    "correct_a": "Whether the earlier answer is right.",
    "correct_b": "Whether the later answer is right.",
    "coverage": "The share of all questions that are answered.",
    "created_at": "When the model was first recorded.",
    "dataset_version": "The version of the dataset: the start of its content hash.",
    "declined": "How many questions got no answer.",
    "difference_ratio": "The mean of the answers' difference ratios.",
    "exe_acc": "Execution accuracy by the official rule.",
    "exe_acc_1_step": "Execution accuracy on programs of one step.",
    "exe_acc_2_steps": "Execution accuracy on programs of two steps.",
    "exe_acc_3_steps": "Execution accuracy on programs of three or more steps.",
    "fact_recall": "The mean share of labelled facts among the best `k`.",
    "is_champion": "Whether this is the champion now.",
    "is_comparable": "Whether the figure is by the official scorer, after the leak was fixed.",
    "is_current": "Whether this is the version that runs use now.",
    "is_latest": "Whether no later run has replaced this result.",
    "is_well": "Whether every check passed.",
    "check_run_ids": "The runs of its checks, for `nightly_trends` and `changed_questions`.",
    "is_relabelled": "Whether the labelled answer differs between the two.",
    "k": "How many of the retriever's best facts count.",
    "mean_confidence": "The mean confidence of the answers given.",
    "min_confidence": "The lowest confidence at which a question is answered.",
    "model_ids": "The models that are pooled.",
    "n": "How many answers the row is about.",
    "operator": "An operator of the gold program.",
    "precision": "The share of the answers given that are right.",
    "previous_run_id": "The run of the earlier answer.",
    "prog_acc": "Program accuracy by the official rule.",
    "program_a": "The earlier program.",
    "program_b": "The later program.",
    "rounded_acc": "Execution accuracy if rounding is forgiven.",
    "scaled_acc": "Execution accuracy if the percent scale is forgiven.",
    "seeds": "How many models are pooled, one for each seed.",
    "setting": "The value of the setting under study.",
    "share": "The share of this evaluation's wrong answers.",
    "source": "Where the figure was published.",
    "steps": "The gold program's length: `1`, `2` or `3+`; in ablations also `all`.",
    "study": "What varies: `variant`, `recall`, `heads`, `selector` or `additions`.",
    "task": "`finqa` or `arithmetic`.",
    "unanswerable_declined": "The share of unanswerable questions that were declined.",
    "worst_seed_acc": "The worst seed's execution accuracy, where `steps` is `all`.",
}
_INTERVAL_ENDS = {"low": "lower", "high": "upper"}


def render_dictionary() -> str:
    views = [definition for definition in definitions().values() if definition.is_view]
    index = ", ".join(f"[{view.name}](#{view.name})" for view in views)
    with connect(Contents(snapshot=0, commits=())) as connection:
        return "\n".join([_INTRODUCTION, index, *(_section(view, connection) for view in views)])


def _section(view: Definition, connection: DuckDBPyConnection) -> str:
    columns = _columns(view.name, connection)
    lines = [f"\n## {view.name}\n", f"{view.summary}\n"]
    for base in ("evaluations", "ablation_cells"):
        shared = _columns(base, connection)
        if view.name != base and shared.keys() <= columns.keys():
            lines.append(f"It has the columns of [{base}](#{base}), and:\n")
            columns = {name: kind for name, kind in columns.items() if name not in shared}
    lines += ["| Column | Type | Meaning |", "|---|---|---|"]
    lines += (
        f"| `{name}` | {kind} | {_meaning(view.name, name)} |" for name, kind in columns.items()
    )
    return "\n".join(lines)


def _columns(view: str, connection: DuckDBPyConnection) -> dict[str, str]:
    described = connection.execute(f"DESCRIBE {view}").fetchall()
    return {name: kind.replace(" WITH TIME ZONE", "TZ") for name, kind, *_ in described}


def _meaning(view: str, column: str) -> str:
    if view in SCHEMAS and column in SCHEMAS[view].names:
        return SCHEMAS[view].field(column).metadata[b"description"].decode()
    if column in _COMPUTED:
        return _COMPUTED[column]
    if end := re.search("_(low|high)$", column):
        return f"The {_INTERVAL_ENDS[end[1]]} end of the 95% interval."
    for table, schema in SCHEMAS.items():
        if column in schema.names:
            return _meaning(table, column)
    raise LookupError(f"Describe the column {view}.{column} in {__file__}")


if __name__ == "__main__":
    print(render_dictionary())
