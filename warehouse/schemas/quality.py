"""What validation found."""

from finreason.warehouse.schemas.columns import (
    DATASET,
    EXAMPLE_ID,
    FLAG,
    INTEGER,
    SPLIT,
    TEXT,
    TEXTS,
    table,
)

TABLES = {
    "data_quality": table(
        dataset=DATASET,
        split=SPLIT,
        suite=(TEXT, "The Great Expectations suite."),
        expectation=(TEXT, "What was checked."),
        description=(TEXT, "The expectation in words."),
        column=(TEXT, "The column that was checked."),
        severity=(TEXT, "How much a failure matters; a critical one stops the run."),
        success=(FLAG, "Whether the expectation held."),
        checked=(INTEGER, "Rows checked."),
        failed=(INTEGER, "Rows that failed."),
        failed_ids=(TEXTS, "The ids of the rows that failed."),
    ),
    "flagged_rows": table(
        dataset=DATASET,
        split=SPLIT,
        example_id=EXAMPLE_ID,
        action=(TEXT, "`quarantined` (left out of training) or `flagged` (still counted)."),
        reason=(TEXT, "Why."),
    ),
}
