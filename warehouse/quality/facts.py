"""What a report's facts must satisfy before they are stored."""

import math
from collections.abc import Mapping
from typing import Any

import great_expectations.expectations as gxe
import pandas as pd

from finreason.core.report_facts import Filing
from finreason.rules.finance.concepts import concepts
from finreason.warehouse.quality.suites import WARNING, Suite, check_suites
from finreason.warehouse.writer import Run


def validate_facts(run: Run, filings: Mapping[str, Filing]) -> None:
    facts = pd.DataFrame(
        [
            (
                f"{name}: {fact.source}: {fact.label}"[:200],
                math.isfinite(fact.value),
                fact.concept is None or fact.concept in concepts(),
                not (fact.period_start and fact.period_end and fact.period_start > fact.period_end),
                bool(fact.fiscal_year or not (fact.concept and fact.statement)),
            )
            for name, filing in filings.items()
            for fact in filing.facts
        ],
        columns=["id", "is_finite", "is_known", "is_ordered", "is_dated"],
    )
    expectations = [
        gxe.ExpectTableRowCountToBeBetween(min_value=1, notes="There are facts."),
        _holds("is_finite", "Each value is a finite number."),
        _holds("is_known", "Each concept is a standard one."),
        _holds("is_ordered", "No period ends before it starts.", severity=WARNING),
        _holds("is_dated", "Each concept of a statement has a period.", severity=WARNING),
    ]
    suites = [Suite("report_facts", None, facts, expectations)]
    if checks := [
        (f"{name}: {check.period}: {check.rule}", check.holds)
        for name, filing in filings.items()
        for check in filing.checks
    ]:
        adds_up = _holds("holds", "Each subtotal adds up.", severity=WARNING)
        suites.append(
            Suite("subtotals", None, pd.DataFrame(checks, columns=["id", "holds"]), [adds_up])
        )
    check_suites(run, "report_facts", suites)


def _holds(column: str, notes: str, **more: Any) -> gxe.Expectation:
    return gxe.ExpectColumnValuesToBeInSet(column=column, value_set=[True], notes=notes, **more)
