"""Models' answers to labelled questions."""

from finreason.warehouse.schemas.columns import (
    CONFIDENCE,
    EVALUATION_ID,
    EVALUATION_KEYS,
    EXAMPLE_ID,
    FLAG,
    INTEGER,
    NUMBER,
    QUESTION,
    TEXT,
    TEXTS,
    table,
)

TABLES = {
    # The writer derives these rows from finqa_predictions, so that summaries group by one integer.
    "evaluations": table(evaluation_id=EVALUATION_ID, **EVALUATION_KEYS),
    "finqa_predictions": table(
        evaluation_id=EVALUATION_ID,
        **EVALUATION_KEYS,
        example_id=EXAMPLE_ID,
        page_id=(TEXT, "The page or whole report. Its questions are one cluster in intervals."),
        question=QUESTION,
        gold_program=(TEXT, "The labelled program."),
        predicted_program=(TEXT, "The model's program; null if missing or a bare answer."),
        gold_answer=(TEXT, "The labelled answer: a number, `yes` or `no`; null to decline."),
        predicted_answer=(TEXT, "The model's answer; null if missing or invalid."),
        exe_correct=(
            FLAG,
            "Officially right: equal at five places. On whole reports, within 0.5%.",
        ),
        prog_correct=(FLAG, "Right by the official program rule: algebraically the same."),
        exe_correct_rounded=(FLAG, "Right if rounding is forgiven."),
        exe_correct_scaled=(FLAG, "Right if the percent scale is forgiven."),
        right_by_wrong_program=(FLAG, "The answer is right and the program is not."),
        gold_steps=(INTEGER, "Steps in the labelled program."),
        gold_operators=(TEXTS, "The operators of the labelled program."),
        error_type=(
            TEXT,
            "`operator`, `operand`, `operator_and_operand`, `invalid` or `missing`; on whole "
            "reports `wrong_answer`, `declined`, `not_declined` or `invalid`. Null if right.",
        ),
        error_cause=(TEXT, "The deeper cause of a wrong answer, such as the wrong year."),
        confidence=CONFIDENCE,
        evidence_kind=(TEXT, "Where the labelled evidence is: `table`, `text` or `both`."),
        evidence=(TEXT, "The text of the evidence."),
        recall_at_3=(NUMBER, "The share of gold facts in the retriever's best 3."),
        recall_at_5=(NUMBER, "The share of gold facts in the retriever's best 5."),
        truncated_facts=(INTEGER, "Retrieved facts that did not fit whole in the model's input."),
        flagged=(FLAG, "Validation found a fault in the question's label. It still counts."),
        question_kind=(TEXT, "On whole reports: the question's `kind`, as its dataset gives it."),
        report_format=(TEXT, "On whole reports: the dataset's `format`, or the file's suffix."),
        decline_reason=(TEXT, "On whole reports: why no answer was given."),
    ),
}
