"""Every stored table, declared once. A column may be added; any other change is a new format."""

import pyarrow as pa

FORMAT_VERSION = 1

_TEXT = pa.string()
_TEXTS = pa.list_(pa.string())
_INTEGER = pa.int64()
_NUMBER = pa.float64()
_FLAG = pa.bool_()
_TIME = pa.timestamp("us", tz="UTC")

SQL_TYPES = {
    _TEXT: "VARCHAR",
    _TEXTS: "VARCHAR[]",
    _INTEGER: "BIGINT",
    _NUMBER: "DOUBLE",
    _FLAG: "BOOLEAN",
    _TIME: "TIMESTAMPTZ",
}

Column = tuple[pa.DataType, str]


def _table(**columns: Column) -> pa.Schema:
    every_column = {
        "commit_number": (_INTEGER, "Counts up with each attempt at a run that is stored."),
        "run_id": (_TEXT, "The run; Prefect's flow run id when it ran as a flow."),
        **columns,
    }
    return pa.schema(
        pa.field(name, kind, metadata={"description": description})
        for name, (kind, description) in every_column.items()
    )


_MODEL_ID = (_TEXT, "The trained model or outside system.")
_SYSTEM = (_TEXT, "The kind of model (`rmmanr`, `metarulegpt`, ...) or an outside system's name.")
_PROFILE = (_TEXT, "The profile that the model was trained with.")
_DATASET = (_TEXT, "`finqa`, `sample` (synthetic) or a name given to `dataset add`.")
_SPLIT = (_TEXT, "`train`, `dev` or `test`.")
_SEED = (_INTEGER, "The random seed.")
_DATA_HASH = (_TEXT, "The content hash of the data.")
_MODEL_HASH = (_TEXT, "The content hash of the checkpoint.")
_EXAMPLE_ID = (_TEXT, "The question's id in its dataset.")
_QUESTION = (_TEXT, "The question as it was asked.")
_CONFIDENCE = (_NUMBER, "The model's own probability that its answer is right.")
_EVALUATION_ID = (_INTEGER, "A model on a split in a run; joins predictions to their summaries.")

EVALUATION_KEYS: dict[str, Column] = {
    "model_id": _MODEL_ID,
    "system": _SYSTEM,
    "profile": _PROFILE,
    "dataset": _DATASET,
    "split": _SPLIT,
    "facts": (_TEXT, "The evidence: `retrieved` (the only real result), `gold` or `external`."),
    "solver": (_TEXT, "What executed the programs: `float` or `metarule`."),
}

SCHEMAS: dict[str, pa.Schema] = {
    "runs": _table(
        parent_run_id=(_TEXT, "The run that started this one."),
        flow=(_TEXT, "The name of the flow or command."),
        status=(_TEXT, "`completed` or `failed`. A run that was killed has no row."),
        error=(_TEXT, "Why the run failed."),
        started_at=(_TIME, "When the run started."),
        finished_at=(_TIME, "When the run finished."),
        config=(_TEXT, "The resolved config, as JSON."),
        seed=_SEED,
        versions=(_TEXT, "The versions of Python, finreason and its main libraries, as JSON."),
        device=(_TEXT, "The device that the run computed on."),
        dataset=_DATASET,
        data_hash=_DATA_HASH,
        data_is_official=(_FLAG, "Whether the data is FinQA's own bytes at the pinned commit."),
        model_id=_MODEL_ID,
        model_hash=_MODEL_HASH,
        input_hash=(_TEXT, "The hash of all inputs, by which a finished stage is reused."),
    ),
    "models": _table(
        model_id=_MODEL_ID,
        system=_SYSTEM,
        profile=_PROFILE,
        dataset=_DATASET,
        seed=_SEED,
        encoder=(_TEXT, "The pretrained encoder that the model started from."),
        heads=(_INTEGER, "Attention heads in the MA module."),
        recall=(_TEXT, "Where recall acts: `operators`, `operands`, `both` or `none`."),
        selector_threshold=(_INTEGER, "The Selector keeps RM's program up to this many steps."),
        additions=(_FLAG, "Whether finreason's additions to the paper were on."),
        recipe_hash=(_TEXT, "A hash of a variant's recipe, but for the settings that are ablated."),
        model_hash=_MODEL_HASH,
        data_hash=_DATA_HASH,
        parameters=(_INTEGER, "The number of parameters."),
        training_seconds=(_NUMBER, "How long training took."),
    ),
    "promotions": _table(
        kind=(_TEXT, "Which champion: `finqa` or `arithmetic`."),
        model_id=_MODEL_ID,
        reason=(_TEXT, "Why."),
        promoted_at=(_TIME, "When the model became the champion."),
    ),
    "training_curves": _table(
        model_id=_MODEL_ID,
        epoch=(_INTEGER, "The training epoch."),
        step=(_INTEGER, "Optimizer steps so far."),
        loss=(_NUMBER, "The training loss."),
        dev_score=(_NUMBER, "The score on dev by which the best weights are kept."),
        seconds=(_NUMBER, "Training time so far."),
    ),
    # The writer derives these rows from finqa_predictions, so that summaries group by one integer.
    "evaluations": _table(evaluation_id=_EVALUATION_ID, **EVALUATION_KEYS),
    "finqa_predictions": _table(
        evaluation_id=_EVALUATION_ID,
        **EVALUATION_KEYS,
        example_id=_EXAMPLE_ID,
        page_id=(_TEXT, "The report page. Questions on one page are one cluster in intervals."),
        question=_QUESTION,
        gold_program=(_TEXT, "The labelled program."),
        predicted_program=(_TEXT, "The model's program; null if missing or a bare answer."),
        gold_answer=(_TEXT, "The labelled answer: a number, `yes` or `no`."),
        predicted_answer=(_TEXT, "The model's answer; null if missing or invalid."),
        exe_correct=(_FLAG, "Right by the official execution rule: equal at five places."),
        prog_correct=(_FLAG, "Right by the official program rule: algebraically the same."),
        exe_correct_rounded=(_FLAG, "Right if rounding is forgiven."),
        exe_correct_scaled=(_FLAG, "Right if the percent scale is forgiven."),
        right_by_wrong_program=(_FLAG, "The answer is right and the program is not."),
        gold_steps=(_INTEGER, "Steps in the labelled program."),
        gold_operators=(_TEXTS, "The operators of the labelled program."),
        error_type=(
            _TEXT,
            "`operator`, `operand`, `operator_and_operand`, `invalid` or `missing`; null if right.",
        ),
        error_cause=(_TEXT, "The deeper cause of a wrong answer, such as the wrong year."),
        confidence=_CONFIDENCE,
        evidence_kind=(_TEXT, "Where the labelled evidence is: `table`, `text` or `both`."),
        evidence=(_TEXT, "The text of the evidence."),
        recall_at_3=(_NUMBER, "The share of gold facts in the retriever's best 3."),
        recall_at_5=(_NUMBER, "The share of gold facts in the retriever's best 5."),
        truncated_facts=(_INTEGER, "Retrieved facts that did not fit whole in the model's input."),
        flagged=(_FLAG, "Validation found a fault in the question's label. It still counts."),
    ),
    "data_quality": _table(
        dataset=_DATASET,
        split=_SPLIT,
        suite=(_TEXT, "The Great Expectations suite."),
        expectation=(_TEXT, "What was checked."),
        description=(_TEXT, "The expectation in words."),
        column=(_TEXT, "The column that was checked."),
        severity=(_TEXT, "How much a failure matters; a critical one stops the run."),
        success=(_FLAG, "Whether the expectation held."),
        checked=(_INTEGER, "Rows checked."),
        failed=(_INTEGER, "Rows that failed."),
        failed_ids=(_TEXTS, "The ids of the rows that failed."),
    ),
    "flagged_rows": _table(
        dataset=_DATASET,
        split=_SPLIT,
        example_id=_EXAMPLE_ID,
        action=(_TEXT, "`quarantined` (left out of training) or `flagged` (still counted)."),
        reason=(_TEXT, "Why."),
    ),
    "arithmetic_predictions": _table(
        model_id=_MODEL_ID,
        system=_SYSTEM,
        alignment=(_TEXT, "What paired the columns: the `network` or, faster, the `formatter`."),
        test_set=(_TEXT, "The set of problems."),
        digits=(_INTEGER, "The length of the problem's operands."),
        problem=(_TEXT, "The expression."),
        expected=(_TEXT, "The right result."),
        predicted=(_TEXT, "The model's result."),
        correct=(_FLAG, "Whether the result is exactly right."),
        difference_ratio=(_NUMBER, "The error relative to the larger of the two results."),
    ),
    "certificates": _table(
        model_id=_MODEL_ID,
        system=_SYSTEM,
        weights_hash=(_TEXT, "The hash of the weights that were checked."),
        family=(_TEXT, "The family of rules."),
        held_out=(_FLAG, "Whether these windows were kept out of training."),
        windows=(_INTEGER, "Windows checked."),
        correct=(_INTEGER, "Windows that the network rewrote correctly."),
        min_margin=(_NUMBER, "The smallest logit margin."),
    ),
    "answers": _table(
        model_id=_MODEL_ID,
        report=(_TEXT, "The report that was asked about."),
        question=_QUESTION,
        answer=(_TEXT, "The answer; null if the model declined."),
        unit=(_TEXT, "The answer's unit."),
        formula=(_TEXT, "The calculation, as an analyst would write it."),
        program=(_TEXT, "The program that gave the answer."),
        operands=(_TEXT, "Each operand's value and source, as JSON."),
        confidence=_CONFIDENCE,
        reason=(_TEXT, "Why."),
    ),
}
