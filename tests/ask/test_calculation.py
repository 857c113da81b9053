import pytest

from finreason.ask import calculation
from finreason.ask.pages import conventions
from finreason.core.numbers import literal_value
from finreason.documents.reading import read_report
from finreason.rules.programs.language import parse_program, program_text
from finreason.rules.programs.prediction import Operand, Prediction
from finreason.rules.programs.solver import ProgramSolver

REPORT = """\
($ in millions),2025,2024,Change
Sales,250,200,25%
Costs,(150),(120)
"Gains (losses), net",(8),—
Margin,40%,32%
Debt was $1.5 billion.
We spent $1.2 million on training and $850000 on travel for 1600000 visitors.
"""


@pytest.fixture
def report():
    return REPORT


@pytest.fixture
def restate(tmp_path, report):
    """A FinQA-style program over the report, in true values."""
    (path := tmp_path / "a.csv").write_text(report, encoding="utf-8")
    [page] = read_report(path).pages
    quantities = [q for fact in page.facts for q in fact.quantities if not q.is_date]

    def mentions(text):
        in_row = [q for q in quantities if q.is_cell and page.table[q.row][0] == text]
        return tuple(in_row or [q for q in quantities if text in (q.number.literal, q.number.bare)])

    def restated(text, question="by what percent?"):
        program = parse_program(text)
        texts = [operand for step in program for operand in step[1:]]
        operands = tuple(Operand(text, mentions(text)) for text in texts if mentions(text))
        tree = calculation.build(Prediction(program, 1, operands), page, "")
        return conventions.restate(tree, question)

    return restated


@pytest.mark.parametrize(
    ("written", "formula", "answer", "unit"),
    [
        ("subtract(250, 200)", "250 - 200", 50, "$ million"),
        ("subtract(250, 200), divide(#0, 200)", "(250 - 200) / 200", 0.25, ""),
        ("divide(250, 200), multiply(#0, const_100)", "250 / 200", 1.25, ""),
        ("subtract(40, 32)", "40% - 32%", 0.08, "%"),
        ("subtract(const_100, 40)", "1 - 40%", 0.6, "%"),
        ("divide(40, const_100), multiply(250, #0)", "250 * 40%", 100, "$ million"),
        ("multiply(250, 40), divide(#0, const_100)", "250 * 40%", 100, "$ million"),
        ("subtract(150, 120)", "(-150) - (-120)", -30, "$ million"),
        ("divide(150, 250)", "150 / 250", 0.6, ""),
        ("divide(1.5, 250)", "1.5 * 1000 / 250", 6, ""),
        ("multiply(1.5, const_1000), add(#0, 250)", "1.5 * 1000 + 250", 1750, "$ million"),
        ("divide(1.5, 250), multiply(#0, const_1000)", "1.5 * 1000 / 250", 6, ""),
        ("subtract(1.2, 850000)", "1.2 * 1000000 - 850000", 350_000, "$"),
        ("divide(1.2, 1600000)", "1.2 * 1000000 / 1600000", 0.75, "$"),
        ("divide(1.2, 1600000), multiply(#0, const_1000000)", "1.2 * 1000000 / 1600000", 0.75, "$"),
        ("divide(250, const_1000)", "250 / 1000", 0.25, "$ billion"),
        ("table_average(Gains (losses), net, none)", "average(-8, 0)", -4, "$ million"),
        ("table_average(Sales, none)", "(250 + 200) / 2", 225, "$ million"),
        ("table_min(Sales, none)", "min(250, 200)", 200, "$ million"),
        ("greater(250, 200)", "250 > 200", "yes", ""),
    ],
)
def test_programs_are_restated_in_true_values(restate, written, formula, answer, unit):
    tree = restate(written)
    program, rows = calculation.to_program(tree)
    assert calculation.formula(tree) == formula
    assert ProgramSolver(rows).solve(parse_program(program_text(program))) == answer
    assert str(calculation.unit_of(tree)) == unit


@pytest.mark.parametrize("report", ["Year,Sales,Profit\n2025,250,(15)\n2024,200,12"])
def test_a_loss_keeps_its_sign_with_the_years_down_the_side(restate):
    assert calculation.formula(restate("subtract(15, 12)")) == "(-15) - 12"
    assert calculation.formula(restate("divide(15, 250)")) == "15 / 250"


def test_a_change_is_a_percentage_only_when_one_is_asked_for(restate):
    tree = restate("subtract(250, 200), divide(#0, 200)", "by how much did sales change?")
    assert calculation.formula(tree) == "250 - 200"


def test_operands_are_cited_with_the_values_that_were_executed(restate):
    tree = restate("subtract(40, 32)")
    [step], _ = calculation.to_program(tree)
    assert [(value, figure.source) for value, figure in calculation.cited(tree)] == [
        (literal_value(step.left), 'row 5: "Margin" under "2025"'),
        (literal_value(step.right), 'row 5: "Margin" under "2024"'),
    ]


def test_table_operators_may_name_any_row_that_is_not_ambiguous():
    table = (("a (b)", "$ -1", "n/a", "2%"), ("twice", "1"), ("twice", "2"), ("words", "none"))
    assert calculation.page_rows(table) == {"a (b)": ["-1", "2%"]}
