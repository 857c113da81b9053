import io

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from finreason.core.errors import InputError

STYLE = getSampleStyleSheet()["Normal"]
ROWS = [
    ["(in millions)", "", "2025", "", "2024"],
    [Paragraph("Net sales<super>1</super>", STYLE), "$", "1,452.5", "$", "1,320"],
    ["Other income", "", "(1,021)", "", "—"],
    ["Margin", "", "12.5%", "", "(3)%"],
]


def document(*flowables, **options):
    file = io.BytesIO()
    SimpleDocTemplate(file, **options).build(list(flowables))
    return file.getvalue()


def drawing(draw):
    file = io.BytesIO()
    draw(canvas := Canvas(file))
    canvas.save()
    return file.getvalue()


@pytest.mark.parametrize("align", ["LEFT", "RIGHT", "CENTER"])
def test_a_table_among_prose(read, cells, clean, align):
    prose = Paragraph("Demand was strong in every region. " * 4 + "Sales grew by 10%.", STYLE)
    table = Table(ROWS, [120, 20, 60, 20, 60], style=[("ALIGN", (2, 0), (-1, -1), align)])
    data = document(prose, table, Paragraph("Costs were $7 million.", STYLE))
    assert cells(data, "a.pdf") == clean
    [page] = read(data, "a.pdf").pages
    assert (page.before[-1], page.after) == ("Sales grew by 10%.", ("Costs were $7 million.",))


@pytest.mark.parametrize("repeated_rows", [0, 1])
def test_a_table_runs_on_over_pages(read, repeated_rows):
    rows = [["", "2025", "2024"], *([f"Store {n}", f"{n}.5", "7"] for n in range(60))]
    figures = list(read(document(Table(rows, repeatRows=repeated_rows)), "a.pdf").figures())
    assert len(figures) == 120
    assert (figures[-2].value, figures[-2].source) == (59.5, 'page 2: "Store 59" under "2025"')


@pytest.mark.parametrize("angle", [0, 90, 270])
def test_a_centred_heading_on_a_page_turned_any_way(cells, angle):
    def draw(canvas):
        canvas.translate(300, 400)
        canvas.rotate(angle)
        canvas.drawCentredString(90, 20, "Fiscal")
        for line, row in enumerate([("", "2025", "2024"), ("Sales", "5", "6")]):
            for column, text in enumerate(row):
                canvas.drawRightString(-50 + 100 * column, -20 * line, text)

    assert cells(drawing(draw), "a.pdf") == {
        ("Sales", "Fiscal 2025"): 5,
        ("Sales", "Fiscal 2024"): 6,
    }


def test_a_scan_is_refused(read):
    with pytest.raises(InputError, match="scanned"):
        read(drawing(lambda canvas: canvas.rect(9, 9, 99, 99, fill=1)), "a.pdf")


def test_an_encrypted_file_is_refused(read):
    with pytest.raises(InputError, match="encrypted"):
        read(document(Table(ROWS), encrypt="secret"), "a.pdf")
