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


def write_column(canvas, x, lines):
    for number, (label, *cells) in enumerate(lines):
        canvas.drawString(x, 700 - 14 * number, label)
        for column, cell in enumerate(cells):
            canvas.drawRightString(x + 200 + 50 * column, 700 - 14 * number, cell)


def test_a_page_in_two_columns_is_read_a_column_at_a_time(read, cells):
    costs = {f"Depot {n}": n for n in range(11)}

    def draw(canvas):
        prose = [
            "Demand for our tools was strong in all of the",
            "regions that we serve, and we took",
        ]
        prose += ["orders worth $41 million in the last month", "of the year, which is a record."]
        write_column(canvas, 20, [[line] for line in prose * 3])
        write_column(canvas, 320, [["Costs", "2025"], *([own, str(costs[own])] for own in costs)])

    assert cells(drawing(draw), "a.pdf") == {(name, "2025"): cost for name, cost in costs.items()}
    assert "we took orders worth $41 million" in read(drawing(draw), "a.pdf").passages[0].text


def test_labels_and_headings_that_wrap(cells):
    lines = [["", "", "Cash and"], ["", "Cost", "equivalents"], ["Dividends paid or payable to"]]
    lines += [["shareowners of the Harbor"], ["Company", "5", "6"], ["Other", "7", "8"]]

    def draw(canvas):
        canvas.setFont("Helvetica", 7)
        write_column(canvas, 20, lines)

    label = "Dividends paid or payable to shareowners of the Harbor Company"
    assert list(cells(drawing(draw), "a.pdf"))[:2] == [
        (label, "Cost"),
        (label, "Cash and equivalents"),
    ]


def test_a_wide_figure_does_not_join_two_columns(cells):
    def draw(canvas):
        write_column(canvas, 20, [["", "2025", "2024"], ["Rent", "5", "6"], ["Fuel", "7", "8"]])
        canvas.drawString(20, 658, "Assets")
        canvas.drawRightString(270, 658, "1,234,567")

    found = cells(drawing(draw), "a.pdf")
    assert (found["Fuel", "2025"], found["Fuel", "2024"]) == (7, 8)
    assert found["Assets", "2024"] == 1_234_567


def test_a_sentence_is_whole_however_wide_its_lines_are_spaced(read):
    def draw(canvas):
        canvas.drawString(20, 700, "Our advertising business delivered $285 million of")
        canvas.drawString(20, 660, "revenue in the first quarter, which is a rise of more than")
        canvas.showPage()
        canvas.drawString(20, 700, "20% in a year. Costs were $7 million.")

    first, second = read(drawing(draw), "a.pdf").passages
    assert "million of revenue" in first.text
    assert (first.text[-24:], second.page) == ("more than 20% in a year.", 2)


def test_years_centred_over_columns_far_wider_than_their_figures(cells):
    def draw(canvas):
        canvas.drawString(300, 714, "2025")
        canvas.drawString(450, 714, "2024")
        for y, (label, *figures) in ((700, ("Rent", "5", "6")), (686, ("Fuel", "7", "8"))):
            canvas.drawString(20, y, label)
            for x, figure in zip((380, 530), figures, strict=True):
                canvas.drawRightString(x, y, figure)

    found = cells(drawing(draw), "a.pdf")
    assert (found["Rent", "2025"], found["Fuel", "2024"], len(found)) == (5, 8, 4)


def test_a_raised_ordinal_is_no_footnote_mark(cells):
    def draw(canvas):
        for x, (number, ending) in zip((150, 260), (("1", "st"), ("2", "nd")), strict=True):
            text = canvas.beginText(x, 700)
            for size, rise, letters in ((10, 0, number), (6, 4, ending), (10, 0, " Quarter")):
                text.setFont("Helvetica", size)
                text.setRise(rise)
                text.textOut(letters)
            canvas.drawText(text)
        for y, row in ((686, ("Sales", "215", "227")), (672, ("Rent", "74", "79"))):
            for x, printed in zip((20, 170, 280), row, strict=True):
                canvas.drawString(x, y, printed)

    assert cells(drawing(draw), "a.pdf")["Sales", "2nd Quarter"] == 227
