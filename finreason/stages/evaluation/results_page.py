"""Writes the HTML report."""

from pathlib import Path

from finreason.core.errors import InputError
from finreason.core.files import user_path, write_text
from finreason.core.settings import home
from finreason.warehouse import layout
from finreason.warehouse.results_page.page import render_page


def write_report(out: Path | None = None) -> Path:
    path = user_path(out or home() / "report.html").resolve()
    if path.is_relative_to(layout.root()):
        raise InputError(f"{path} is inside the warehouse. Choose another --out.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file. Give --out a name such as report.html.")
    write_text(path, render_page())
    return path
