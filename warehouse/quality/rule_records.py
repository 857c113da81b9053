"""What MetaRuleGPT's rule records must satisfy before anything is trained on them."""

from collections.abc import Sequence

import great_expectations.expectations as gxe
import pandas as pd

from finreason.warehouse.quality.suites import WARNING, Suite, check_suites
from finreason.warehouse.writer import Run

_COLUMNS = ("family", "window", "output")


def validate_rule_records(run: Run, records: Sequence[tuple[str, str, str]]) -> None:
    """Each record is a family, a window (the network's whole input) and the output for it."""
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
    check_suites(run, "rule_records", [Suite("rule_records", None, rows, expectations)])
