"""Runs suites of expectations, and sends their results to the warehouse and to Data Docs."""

import html
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import great_expectations as gx
import pandas as pd
from filelock import FileLock
from great_expectations.data_context import AbstractDataContext
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations import Expectation
from great_expectations.expectations.metadata_types import FailureSeverity

from finreason.core.errors import InputError
from finreason.core.settings import home
from finreason.sources.records import name_some
from finreason.warehouse.writer import Run

WARNING = FailureSeverity.WARNING

_REMOTE_LOGO = re.compile(r"<img[^>]*great-expectations-web-assets[^>]*>")


@dataclass(frozen=True)
class Suite:
    """Expectations of some rows, which need an `id` column. Each one's notes state it in words."""

    name: str
    split: str | None
    rows: pd.DataFrame
    expectations: Sequence[Expectation]


def check_suites(run: Run, dataset: str, suites: Sequence[Suite]) -> None:
    """Record every result. If a critical expectation fails, raise, naming it and the ids."""
    site = home() / "data_docs" / dataset
    context = _context(site)
    results = [result for suite in suites for result in _validate(context, suite)]
    _publish(context, site)
    run.add("data_quality", [row | {"dataset": dataset} for row in results], even_on_failure=True)
    broken = [row for row in results if row["severity"] == "critical" and not row["success"]]
    if broken:
        raise InputError(
            "\n".join(
                [
                    f"The data of {dataset} is broken. Mend what follows, then run again.",
                    *map(_describe, broken),
                    f"Data Docs: {site / 'index.html'}",
                ]
            )
        )


def _context(site: Path) -> AbstractDataContext:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(),
        progress_bars=ProgressBarsConfig(globally=False),
        analytics_enabled=False,
    )
    context = gx.get_context(project_config=config, mode="ephemeral")
    context.add_data_docs_site(
        "site",
        {
            "class_name": "SiteBuilder",
            "store_backend": {
                "class_name": "TupleFilesystemStoreBackend",
                "base_directory": str(site),
            },
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        },
    )
    return context


def _validate(context: AbstractDataContext, suite: Suite) -> list[dict[str, Any]]:
    name = "-".join(filter(None, (suite.name, suite.split)))
    asset = context.data_sources.add_pandas(name).add_dataframe_asset(name)
    definition = gx.ValidationDefinition(
        name=name,
        data=asset.add_batch_definition_whole_dataframe(name),
        suite=context.suites.add(gx.ExpectationSuite(name, expectations=suite.expectations)),
    )
    outcome = context.validation_definitions.add(definition).run(
        batch_parameters={"dataframe": _escaped(suite.rows)},
        result_format={"result_format": "COMPLETE", "unexpected_index_column_names": ["id"]},
    )
    return [_result_row(suite, result) for result in outcome.results]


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


def _publish(context: AbstractDataContext, site: Path) -> None:
    site.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(site.parent / ".lock"):
        shutil.rmtree(site, ignore_errors=True)
        context.build_data_docs()
        # The logo's URL carries an id, by which its host can count views.
        for page in site.rglob("*.html"):
            page.write_text(_REMOTE_LOGO.sub("Data Docs", page.read_text("utf-8")), "utf-8")


def _describe(row: dict[str, Any]) -> str:
    where = f" in {row['split']}" if row["split"] else ""
    ids = f": {name_some(row['failed_ids'])}" if row["failed_ids"] else ""
    return f'- "{row["description"]}" ({row["expectation"]}) failed{where}{ids}'
