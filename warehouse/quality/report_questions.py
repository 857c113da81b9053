"""What questions about whole reports must satisfy before anything is trained on them."""

from collections.abc import Sequence
from typing import NamedTuple

import great_expectations.expectations as gxe
import pandas as pd

from finreason.sources.records import bad_rows_allowed
from finreason.warehouse.quality.suites import WARNING, Suite, check_suites
from finreason.warehouse.writer import Run


class CheckedQuestion(NamedTuple):
    id: str
    split: str
    company: str
    asked: str  # the report and the question
    reason: str | None  # why its label is doubted


def validate_report_questions(
    run: Run, name: str, questions: Sequence[CheckedQuestion], holds_out_companies: bool
) -> None:
    """A doubted label teaches the finder nothing, and still counts in dev and test."""
    rows = pd.DataFrame(questions, columns=CheckedQuestion._fields)
    rows["splits_of_company"] = rows.groupby("company")["split"].transform("nunique")
    flagged = [
        {"dataset": name, "split": own.split, "example_id": own.id, "reason": own.reason}
        | {"action": "quarantined" if own.split == "train" else "flagged"}
        for own in questions
        if own.reason
    ]
    run.add("flagged_rows", flagged, even_on_failure=True)
    most = (len(rows) - bad_rows_allowed(len(rows)) - 0.5) / len(rows)
    # A team may test on the companies that it corrects, or give cells that the readers miss.
    strict = {} if holds_out_companies else {"severity": WARNING}
    expectations = [
        gxe.ExpectColumnValuesToBeUnique(column="id", notes="Each id is used once."),
        gxe.ExpectColumnValuesToBeUnique(
            column="asked", severity=WARNING, notes="Each question is asked once of a report."
        ),
        gxe.ExpectColumnValuesToBeInSet(
            column="splits_of_company",
            value_set=[1],
            notes="No company is in two splits.",
            **strict,
        ),
        gxe.ExpectColumnValuesToBeNull(
            column="reason", severity=WARNING, notes="Each labelled cell is among the facts."
        ),
        gxe.ExpectColumnValuesToBeNull(
            column="reason", mostly=most, notes="Most labelled cells are among the facts.", **strict
        ),
    ]
    check_suites(run, name, [Suite("report_questions", None, rows, expectations)])
