"""Rule records, arithmetic problems, answers to them, and certificates."""

from finreason.warehouse.schemas.columns import FLAG, INTEGER, MODEL_ID, NUMBER, SYSTEM, TEXT, table

_PROBLEM = {
    "test_set": (TEXT, "The set of problems."),
    "digits": (INTEGER, "The length of the problem's operands."),
    "problem": (TEXT, "The expression."),
    "expected": (TEXT, "The right result."),
}

TABLES = {
    "rule_records": table(
        family=(TEXT, "The family of rules."),
        window=(TEXT, "What the network is shown, or a worked step's first state."),
        output=(TEXT, "What it must become."),
    ),
    "arithmetic_test_sets": table(**_PROBLEM),
    "arithmetic_predictions": table(
        model_id=MODEL_ID,
        system=SYSTEM,
        alignment=(
            TEXT,
            "What paired the columns: `network`, or `formatter` in rule set 1.",
        ),
        **_PROBLEM,
        predicted=(TEXT, "The model's result."),
        correct=(FLAG, "Whether the result is exactly right."),
        difference_ratio=(NUMBER, "The error relative to the larger of the two results."),
    ),
    "certificates": table(
        model_id=MODEL_ID,
        system=SYSTEM,
        weights_hash=(TEXT, "The hash of the weights that were checked."),
        family=(TEXT, "The family of rules."),
        held_out=(FLAG, "Whether these windows were kept out of training."),
        windows=(INTEGER, "Windows checked."),
        correct=(INTEGER, "Windows that the network rewrote correctly."),
        min_margin=(NUMBER, "The smallest logit margin."),
    ),
}
