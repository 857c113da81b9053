from finreason.core.report import ROWS_PER_PAGE, Cell, Report, ReportTable, Sentence
from finreason.core.units import NO_UNIT


def row(label, *texts):
    return tuple(Cell(text, text, label, "2025", "here", NO_UNIT) for text in (label, *texts))


def sentences(name, count):
    return [Sentence(f"{name} {number}.", "here") for number in range(count)]


def test_every_sentence_and_row_of_a_long_report_is_on_a_page():
    table = ReportTable(row("", "2025"), tuple(row(f"store {n}", "5") for n in range(200)))
    passages = (*sentences("a", 70), table, *sentences("b", 110), table, *sentences("c", 25))
    pages = Report("csv", (passages,)).pages
    prose = {passage.text for passage in passages if isinstance(passage, Sentence)}
    assert {text for page in pages for text in page.before + page.after} == prose
    tables = [page.table for page in pages if page.table]
    assert sum(len(rows) - 1 for rows in tables) == 400
    assert all(rows[0] == ("", "2025") and len(rows) <= ROWS_PER_PAGE + 1 for rows in tables)


def test_a_page_cites_each_of_its_quantities():
    table = ReportTable(row("", "2025"), (row("Sales", "$ -5"),))
    [page] = Report("csv", ((table, Sentence("Costs were $7 million.", "line 9")),)).pages
    figures = [page.cite(q) for fact in page.facts for q in fact.quantities if not q.is_date]
    assert [(f.value, str(f.unit), f.source) for f in figures] == [
        (-5, "$", 'here: "Sales" under "2025"'),
        (7, "$ million", 'line 9: "Costs were $7 million."'),
    ]
