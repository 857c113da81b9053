"""One invented report in each format.

A report is blocks parted by blank lines: lines of text, then rows of cells between bars. A cell
`~` is merged with the one on its left.
"""

import csv
import io
import re
from itertools import groupby

import openpyxl
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas


def _runs(text):
    """Each run of lines of text, or of rows, as lists of cells."""
    for block in re.split(r"\n\s*\n", text.strip()):
        lines = [line.strip().split("|") for line in block.split("\n")]
        yield from ((is_table, list(run)) for is_table, run in groupby(lines, lambda c: len(c) > 1))


def _merged(cells):
    """Each cell's text, its first column and its last."""
    starts = [at for at, cell in enumerate(cells) if cell != "~"]
    return [(cells[a], a, b - 1) for a, b in zip(starts, [*starts[1:], len(cells)], strict=True)]


def _unmerged(text):
    for is_table, lines in _runs(text):
        yield from (["" if cell == "~" else cell for cell in own] for own in lines)
        yield from [[]] * is_table


def html(text):
    def row(cells):
        return "".join(f"<td colspan={b - a + 1}>{own}</td>" for own, a, b in _merged(cells))

    return "".join(
        f"<table><tr>{'</tr><tr>'.join(map(row, lines))}</tr></table>"
        if is_table
        else "".join(f"<p>{line}</p>" for [line] in lines)
        for is_table, lines in _runs(text)
    )


def markdown(text):
    pieces = []
    for is_table, lines in _runs(text):
        rows = [f"|{'|'.join('' if own == '~' else own for own in cells)}|" for cells in lines]
        rule = "|---" * max(map(len, lines)) + "|"
        pieces += ["\n".join([rows[0], rule, *rows[1:]])] if is_table else [own for [own] in lines]
    return "\n\n".join(pieces)


def delimited(text):
    csv.writer(file := io.StringIO()).writerows(_unmerged(text))
    return file.getvalue()


def workbook(text):
    book = openpyxl.Workbook()
    for cells in _unmerged(text):
        book.active.append([cell or None for cell in cells] or [None])
    book.save(file := io.BytesIO())
    return file.getvalue()


def pdf(text):
    canvas, y = Canvas(file := io.BytesIO(), (900, 1200)), 1170
    canvas.setFont("Helvetica", 8)
    for is_table, lines in _runs(text):
        edges = [30]
        for column in range(max(map(len, lines))):
            own = (cell for cells in lines for cell, a, b in _merged(cells) if a == b == column)
            widest = max((stringWidth(cell, "Helvetica", 8) for cell in own), default=0)
            edges.append(edges[-1] + max(widest + 20, 75))
        for cells in lines:
            for cell, first, last in _merged(cells):
                if first == 0:
                    canvas.drawString(30, y, cell)
                elif first == last:
                    canvas.drawRightString(edges[last + 1], y, cell)
                else:
                    canvas.drawCentredString((edges[first] + edges[last + 1]) / 2 + 20, y, cell)
            y -= 11 if is_table else 20
        y -= 12
    canvas.save()
    return file.getvalue()


FORMATS = {"html": html, "md": markdown, "csv": delimited, "xlsx": workbook, "pdf": pdf}
