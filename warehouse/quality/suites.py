"""Runs suites of expectations, and sends their results to the warehouse and to Data Docs."""

import html
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.core.batch_definition import BatchDefinition
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations import Expectation
from great_expectations.expectations.metadata_types import FailureSeverity

from finreason.core.errors import InputError
from finreason.sources.records import name_some
from finreason.warehouse.quality.data_docs import write_data_docs
from finreason.warehouse.writer import Run

WARNING = FailureSeverity.WARNING


@dataclass(frozen=True)
class Suite:
    """Expectations of some rows, which need an `id` column. Each one's notes state it in words."""

    name: str
    split: str | None
    rows: pd.DataFrame
    expectations: Sequence[Expectation]


def check_suites(run: Run, dataset: str, suites: Sequence[Suite]) -> None:
    """Record every result. If a critical expectation fails, raise, naming it and the ids."""
    tables = _tables(dataset)
    outcomes = [(suite, _validate(tables, suite)) for suite in suites]
    page = write_data_docs(dataset, {outcome.suite_name: outcome for _, outcome in outcomes})
    results = [_result_row(suite, own) for suite, outcome in outcomes for own in outcome.results]
    run.add("data_quality", [row | {"dataset": dataset} for row in results], even_on_failure=True)
    broken = [row for row in results if row["severity"] == "critical" and not row["success"]]
    if broken:
        raise InputError(
            "\n".join(
                [
                    f"The data of {dataset} is broken. Mend what follows, then run again.",
                    *map(_describe, broken),
                    f"Data Docs: {page}",
                ]
            )
        )


def _tables(name: str) -> BatchDefinition[None]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    source = gx.get_context(project_config=config, mode="ephemeral").data_sources.add_pandas(name)
    return source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)


def _validate(tables: BatchDefinition[None], suite: Suite) -> ExpectationSuiteValidationResult:
    name = "-".join(filter(None, (suite.name, suite.split)))
    described = [own.copy(update={"description": own.notes}) for own in suite.expectations]
    return tables.get_batch({"dataframe": _escaped(suite.rows)}).validate(
        gx.ExpectationSuite(name, expectations=described),
        result_format={"result_format": "COMPLETE", "unexpected_index_column_names": ["id"]},
    )


def _escaped(rows: pd.DataFrame) -> pd.DataFrame:
    """Data Docs put the values of failing rows into their HTML as they are."""
    return rows.map(lambda cell: html.escape(cell, quote=False) if isinstance(cell, str) else cell)


def _result_row(suite: Suite, result: Any) -> dict[str, Any]:
    config = result.expectation_config
    failed_ids = [
        html.unescape(row["id"]) for row in result.result.get("unexpected_index_list", ())
    ]
    return {
        "split": suite.split,
        "suite": suite.name,
        "expectation": config.type,
        "description": config.notes,
        "column": config.kwargs.get("column"),
        "severity": config.severity.value,
        "success": result.success,
        "checked": len(suite.rows),
        "failed": result.result.get("unexpected_count"),  # none for a row count
        "failed_ids": list(dict.fromkeys(failed_ids)),
    }


def _describe(row: dict[str, Any]) -> str:
    where = f" in {row['split']}" if row["split"] else ""
    ids = f": {name_some(row['failed_ids'])}" if row["failed_ids"] else ""
    return f'- "{row["description"]}" ({row["expectation"]}) failed{where}{ids}'
