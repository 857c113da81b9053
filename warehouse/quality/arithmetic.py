"""What MetaRuleGPT's rule records and test sets must satisfy before they are used."""

import re
from collections import Counter
from collections.abc import Sequence

import great_expectations.expectations as gxe
import pandas as pd

from finreason.rules.arithmetic.problems import LOG_SPACE_DIGITS, ArithmeticCase
from finreason.rules.arithmetic.records import Record
from finreason.rules.arithmetic.reference import exact_answer
from finreason.warehouse.quality.suites import WARNING, Suite, check_suites
from finreason.warehouse.writer import Run

_COLUMNS = ("family", "window", "output")


def validate_arithmetic(
    run: Run, records: Sequence[Record], cases: Sequence[ArithmeticCase]
) -> None:
    suites = [_records_suite(records), _cases_suite(cases, records), _spread_suite(cases)]
    check_suites(run, "rule_records", suites)


def _records_suite(records: Sequence[Record]) -> Suite:
    rows = pd.DataFrame(list(records), columns=list(_COLUMNS), dtype="str")
    rows["id"] = [f"{family} {window!r}" for family, window, _ in records]
    rows["outputs_of_window"] = rows.groupby("window")["output"].transform("nunique")
    expectations = [
        gxe.ExpectTableRowCountToBeBetween(min_value=1, notes="There are rule records."),
        *(
            gxe.ExpectColumnValuesToNotBeNull(column=name, notes=f"Each record has its {name}.")
            for name in _COLUMNS
        ),
        gxe.ExpectColumnValueLengthsToBeBetween(
            column="window", min_value=1, notes="No window is empty."
        ),
        gxe.ExpectColumnValuesToBeInSet(
            column="outputs_of_window", value_set=[1], notes="Each rule input has one output."
        ),
        gxe.ExpectColumnValuesToBeUnique(
            column="window", severity=WARNING, notes="No window is repeated."
        ),
    ]
    return Suite("rule_records", None, rows, expectations)


def _cases_suite(cases: Sequence[ArithmeticCase], records: Sequence[Record]) -> Suite:
    taught = {record.window.strip("[]{}") for record in records}
    rows = pd.DataFrame({"id": [f"{case.test_set} {case.problem[:40]}" for case in cases]})
    rows["is_right"] = [case.expected == exact_answer(case.problem) for case in cases]
    rows["is_new"] = [case.problem not in taught for case in cases]
    notes = {"is_right": "Each answer is right.", "is_new": "No problem is a rule record."}
    expectations = [
        gxe.ExpectColumnValuesToBeInSet(column=name, value_set=[True], notes=note)
        for name, note in notes.items()
    ]
    return Suite("arithmetic_test_sets", "test", rows, expectations)


def _spread_suite(cases: Sequence[ArithmeticCase]) -> Suite:
    problems = " ".join(case.problem for case in cases if case.test_set == "log_space")
    counts = Counter(map(len, re.findall(r"\d+", problems)))
    lengths = range(1, LOG_SPACE_DIGITS + 1)
    rows = pd.DataFrame({"id": [f"{length} digits" for length in lengths]})
    rows["share"] = [counts[length] * len(lengths) / max(counts.total(), 1) for length in lengths]
    even = gxe.ExpectColumnValuesToBeBetween(
        column="share",
        min_value=0.7,
        max_value=1.3,
        notes="Each order of magnitude in log space has within 30% of an equal share.",
    )
    return Suite("log_space", "test", rows, [even])
