"""TAT-QA's tables and their text, saved in the formats that people keep reports in."""

import csv
import html
import json
from pathlib import Path

import openpyxl

from finreason.sources.tatqa import as_markdown


def load_contexts(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def _parts(context):
    """TAT-QA does not say where the table stood, so its text goes first."""
    return [p["text"] for p in context["paragraphs"]], context["table"]["table"]


def save_markdown(context, path):
    path.write_text(as_markdown(*_parts(context)), encoding="utf-8")


def save_html(context, path):
    paragraphs, table = _parts(context)
    text = "".join(f"<p>{html.escape(paragraph)}</p>" for paragraph in paragraphs)
    rows = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in table)
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    path.write_text(f"<html><body>{text}<table>{body}</table></body></html>", encoding="utf-8")


def _sheet_rows(context):
    paragraphs, table = _parts(context)
    return [*([paragraph] for paragraph in paragraphs), [], *table]


def save_csv(context, path):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(_sheet_rows(context))


def save_xlsx(context, path):
    book = openpyxl.Workbook()
    for row in _sheet_rows(context):
        book.active.append(row)
    book.save(path)


SAVERS = {"md": save_markdown, "csv": save_csv, "xlsx": save_xlsx, "html": save_html}
