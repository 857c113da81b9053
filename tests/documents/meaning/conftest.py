import csv
import io

import pytest
from reportlab.pdfgen.canvas import Canvas


def as_html(titles, rows):
    cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    table = "".join(f"<tr>{row}</tr>" for row in cells)
    return "".join(f"<p>{title}</p>" for title in titles) + f"<table>{table}</table>"


def as_md(titles, rows):
    rows = [rows[0], ["---"] * len(rows[0]), *rows[1:]]
    table = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return "\n\n".join([*(f"## {title}" for title in titles), table])


def as_csv(titles, rows):
    csv.writer(file := io.StringIO()).writerows([*([title] for title in titles), *rows])
    return file.getvalue()


def as_pdf(titles, rows):
    canvas = Canvas(file := io.BytesIO())
    canvas.setFont("Helvetica", 8)
    for number, (label, *cells) in enumerate([*([title] for title in titles), *rows]):
        canvas.drawString(30, 800 - 11 * number, label)
        for column, cell in enumerate(cells):
            canvas.drawRightString(440 + 75 * column, 800 - 11 * number, cell)
    canvas.save()
    return file.getvalue()


@pytest.fixture(params=[as_html, as_md, as_csv, as_pdf])
def laid_out(request, filing):
    """The facts of titles and then lines of cells between bars, saved in each format."""

    def read(text):
        lines = [line.strip().split("|") for line in text.split("\n")]
        first = next(place for place, line in enumerate(lines) if len(line) > 1)
        rows = [line + [""] * (len(lines[first]) - len(line)) for line in lines[first:]]
        content = request.param([title for [title] in lines[:first]], rows)
        return filing(content, request.param.__name__.replace("_", "."))

    return read
