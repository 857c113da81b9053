"""Writes the results page."""

from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.files import write_text
from finreason.core.outputs import checked_output
from finreason.core.settings import home
from finreason.registry.models import champion_id
from finreason.warehouse.results_page.page import render_page

_TITLE = b"<title>finreason report</title>"  # in every release's page
_HEAD_BYTES = 2_000


def write_results_page(out: Path | None = None) -> Path:
    """It replaces only an earlier results page, since a filing is an HTML file too."""
    path = checked_output(out or home() / "report.html")
    if path.exists() and path.stat().st_size:
        with path.open("rb") as file:
            if _TITLE not in file.read(_HEAD_BYTES):
                raise InputError(
                    f"{path} is not a results page, so it is left as it is. "
                    "Move it, or give --out a new name."
                )
    write_text(path, render_page(champion_id("finqa")))
    return path
