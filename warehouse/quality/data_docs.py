"""Data Docs: Great Expectations' own account of each validation, in a page that stands alone.

Its site builder is not used, since those pages load scripts and styles from public hosts.
"""

import shutil
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock
from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.render.renderer import ValidationResultsPageRenderer
from great_expectations.render.view import DefaultJinjaSectionView

from finreason.core.files import write_text
from finreason.core.settings import home
from finreason.warehouse.results_page.page import templates


def write_data_docs(dataset: str, outcomes: Mapping[str, ExpectationSuiteValidationResult]) -> Path:
    """`outcomes` are by the name of their suite."""
    view, renderer = DefaultJinjaSectionView(), ValidationResultsPageRenderer()
    suites = []
    for name, outcome in outcomes.items():
        _overview, *columns = renderer.render(outcome).to_json_dict()["sections"]
        sections = [view.render({"section": own, "section_loop": {}}) for own in columns]
        suites.append({"name": name, "sections": sections, **outcome.statistics})
    page = templates.get_template("data_docs.html.jinja").render(
        dataset=dataset, suites=suites, written_at=datetime.now(UTC)
    )
    site = home() / "data_docs" / dataset
    with FileLock(site.parent / ".lock"):
        shutil.rmtree(site, ignore_errors=True)
        write_text(site / "index.html", page)
    return site / "index.html"
