import io
from pathlib import Path

import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from finreason.core.errors import InputError
from finreason.core.report_facts import ReportFact
from finreason.documents.pdf_pages import draw_page
from finreason.registry.filings import ReportFile

HERE = Path(__file__).parent
WIDTH, HEIGHT = 600, 800
SENTENCE = "We paid dividends of $40 million in 2024, and legal fees were $40 million in 2024."
ROWS = [
    ("(in millions)", "2024", "2023"),
    ("Revenue", "1,040", "940"),
    ("Rent", "40", "40"),
    ("Insurance", "40", "40"),
    ("Net income", "960", "860"),
]


def drawn(path, number=1):
    facts = {n: own for n, own in enumerate(ReportFile(path).filing().facts) if own.page == number}
    facts = {n: own for n, own in facts.items() if not own.derivation}
    return facts, draw_page(path, number, facts)


@pytest.mark.parametrize("rotation", [0, 90, 180])
def test_equal_figures_each_get_their_own_place_however_the_page_is_turned(tmp_path, rotation):
    canvas = Canvas(made := io.BytesIO(), (WIDTH, HEIGHT))
    canvas.drawString(50, 740, SENTENCE)
    for row, (label, *cells) in enumerate(ROWS):
        canvas.drawString(50, 700 - 16 * row, label)
        for column, text in enumerate(cells):
            canvas.drawRightString(300 + 100 * column, 700 - 16 * row, text)
    canvas.save()
    document = pdfium.PdfDocument(made.getvalue())
    document[0].set_rotation(rotation)
    document.save(path := tmp_path / "a.pdf")

    facts, image = drawn(path)
    assert image.size == Image.open(io.BytesIO(image.png)).size == (1350, 1800)
    assert len(facts) == 10
    for index, fact in facts.items():
        box = image.boxes[index]
        if fact.sentence:
            end = SENTENCE.index("40", fact.cell) + 2
            right, baseline = 50 + canvas.stringWidth(SENTENCE[:end], "Helvetica", 12), 740
        else:
            right = 300 + 100 * (fact.fiscal_year == 2023)
            baseline = 700 - 16 * [own[0] for own in ROWS].index(fact.label)
        assert box.right * WIDTH == pytest.approx(right, abs=2)
        assert box.top < 1 - baseline / HEIGHT < box.bottom


@pytest.mark.parametrize("name", ["excerpts/ulta-release-2022.pdf", "cases/sideways-a.pdf"])
def test_every_figure_of_a_page_is_found_upright_and_on_ink(name):
    facts, image = drawn(HERE / name)
    assert (
        len(set(image.boxes.values()))
        == len({(f.passage, f.row, f.cell) for f in facts.values()})
        > 5
    )
    picture = Image.open(io.BytesIO(image.png)).convert("L")
    for index, box in image.boxes.items():
        piece = picture.crop(
            [share * size for share, size in zip(box, image.size * 2, strict=True)]
        )
        assert piece.getextrema()[0] < 100
        assert piece.width > piece.height or len(facts[index].printed) < 5 or facts[index].sentence


def test_a_range_is_found_whole(tmp_path):
    canvas = Canvas(str(path := tmp_path / "a.pdf"), (WIDTH, HEIGHT))
    canvas.drawString(300, 700, printed := "3.2m - $4.3")
    canvas.save()
    fact = ReportFact(None, "Revenue", None, 3.2e6, "USD", printed=f"${printed}m")
    box = draw_page(path, 1, {0: fact, 1: fact._replace(value=4.3e6)}).boxes[1]
    width = canvas.stringWidth(printed, "Helvetica", 12)
    assert (box.left * WIDTH, box.right * WIDTH) == pytest.approx((300, 300 + width), abs=2)


def test_a_page_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="has pages 1 to 3"):
        draw_page(HERE / "excerpts/ulta-release-2022.pdf", 4, {})
