"""What a dataset of questions must satisfy before anything is trained on it.

A few bad rows are a warning: they are quarantined in train, and flagged but still counted in dev
and test. Many bad rows, a repeated id, a page in two splits or an empty split are critical.
"""

import logging
from collections.abc import Mapping, Sequence

import great_expectations.expectations as gxe
import pandas as pd
from great_expectations.expectations import Expectation

from finreason.core.example import Split
from finreason.rules.programs.scorer import label_fault
from finreason.sources.finqa import OFFICIAL_COUNTS, Entry
from finreason.sources.records import bad_rows_allowed
from finreason.warehouse.quality.suites import WARNING, Suite, check_suites
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)

_COLUMNS = ["id", "page_id", "split", "bad_fields", "label_fault", "reason"]


def validate_dataset(run: Run, name: str, splits: Mapping[Split, Sequence[Entry]]) -> set[str]:
    """Record the results, and return the ids of the rows to quarantine. Raises if it is broken."""
    rows = pd.DataFrame(
        [_row(split, entry) for split, entries in splits.items() for entry in entries],
        columns=_COLUMNS,
    )
    rows["splits_of_page"] = rows.groupby("page_id")["split"].transform("nunique")
    bad_rows = [
        {
            "dataset": name,
            "split": row["split"],
            "example_id": row["id"],
            "action": "quarantined" if row["split"] == "train" else "flagged",
            "reason": row["reason"],
        }
        for row in rows.dropna(subset="reason").to_dict("records")
    ]
    run.add("flagged_rows", bad_rows, even_on_failure=True)
    suites = [Suite("questions", None, rows, _across_splits())]
    for split, entries in splits.items():
        expectations = _within_split(len(entries), OFFICIAL_COUNTS[split] if name == "finqa" else 0)
        suites.append(Suite("questions", split, rows[rows["split"] == split], expectations))
    check_suites(run, name, suites)
    quarantined = {row["example_id"] for row in bad_rows if row["action"] == "quarantined"}
    if bad_rows:
        logger.warning(
            "Bad rows in %s: %d quarantined in train, %d flagged in dev and test. To see why: "
            'finreason sql "SELECT * FROM flagged_rows"',
            name,
            len(quarantined),
            len(bad_rows) - len(quarantined),
        )
    return quarantined


def _row(split: Split, entry: Entry) -> tuple[str | None, ...]:
    example, bad_fields = entry.example, ", ".join(entry.bad_fields) or None
    fault = None if bad_fields else label_fault(example)
    reason = f"Missing or malformed: {bad_fields}." if bad_fields else fault
    return example.id, example.page_id, split, bad_fields, fault, reason


def _across_splits() -> list[Expectation]:
    return [
        gxe.ExpectColumnValuesToBeUnique(column="id", notes="Each id is used once."),
        gxe.ExpectColumnValuesToBeInSet(
            column="splits_of_page", value_set=[1], notes="No page is in two splits."
        ),
    ]


def _within_split(count: int, official_count: int) -> list[Expectation]:
    expectations: list[Expectation] = [
        gxe.ExpectTableRowCountToBeBetween(min_value=1, notes="No split is empty."),
        gxe.ExpectColumnValuesToBeNull(
            column="bad_fields", severity=WARNING, notes="Each row has FinQA's fields and types."
        ),
        gxe.ExpectColumnValuesToBeNull(
            column="label_fault", severity=WARNING, notes="Each program executes to its exe_ans."
        ),
        gxe.ExpectColumnValuesToBeNull(
            column="reason",
            mostly=(count - bad_rows_allowed(count) - 0.5) / count if count else 1,
            notes="Most rows are well formed, with a program that executes to its exe_ans.",
        ),
    ]
    if official_count:
        expectations.append(
            gxe.ExpectTableRowCountToEqual(
                value=official_count, severity=WARNING, notes="The count is the official one."
            )
        )
    return expectations
