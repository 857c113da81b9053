"""Questions on excerpts of real filings, whose sources are in tests/documents/excerpts."""

import csv
import json
import sys
from pathlib import Path
from random import Random
from subprocess import run

import openpyxl
import pytest

import finreason
from finreason.rules.programs.language import parse_program
from finreason.rules.programs.solver import ProgramSolver
from finreason.rules.queries.measures import standard_measures
from finreason.stages.answering.answer_files import write_answers
from finreason.stages.answering.answers import answer_questions
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

EXCERPTS = Path(__file__).parents[1] / "documents" / "excerpts"
APPLE, COLA = EXCERPTS / "apple-10-k-2024.html.gz", EXCERPTS / "coca-cola-10-q-2025.html.gz"
SALES, COSTS, PROFIT = (391_035, 383_285, 394_328), (210_352, 214_137), (93_736, 96_995, 99_803)
YEARS = ("2024", "2023", "2022")


@pytest.fixture
def ask():
    return finreason.Reasoner.load().ask


@pytest.mark.parametrize(
    ("question", "expected", "unit"),
    [
        ("FY24 top line?", SALES[0], "$ million"),
        ("COGS a year earlier", COSTS[1], "$ million"),
        ("What did Apple spend on property and equipment in 2024?", 9_447, "$ million"),
        ("What did the company earn in fiscal 2022?", PROFIT[2], "$ million"),
        ("diluted EPS", 6.08, "$"),
        ("Services revenue, FY23", 85_200, "$ million"),
        ("FY24 D&A in billions, to one decimal", 11.4, "$ billion"),
        ("FCF 2024", 118_254 - 9_447, "$ million"),
        ("ROE for FY2024", PROFIT[0] / ((56_950 + 62_146) / 2), "%"),
        ("What were debtor days in 2024, on closing debtors?", 365 * 33_410 / SALES[0], ""),
        ("Total debt at year end", 9_967 + 10_912 + 85_750, "$ million"),
        ("net sales y/y %, FY24", SALES[0] / SALES[1] - 1, "%"),
        ("How much did operating cash flow grow in 2024, in percent?", 118_254 / 110_543 - 1, "%"),
        ("By how much did net income fall in 2024?", PROFIT[1] - PROFIT[0], "$ million"),
        ("2-yr revenue CAGR through FY24", (SALES[0] / SALES[2]) ** 0.5 - 1, "%"),
        ("Total net income 2022-24", sum(PROFIT), "$ million"),
        ("What share of FY24 sales was Services?", 96_169 / SALES[0], "%"),
        (
            "How many percentage points did gross margin move from FY23 to FY24?",
            COSTS[1] / SALES[1] - COSTS[0] / SALES[0],
            "%",
        ),
        (
            "What is the FY2022 - FY2024 3 year average of net income as a % of revenue?",
            sum(profit / sales for profit, sales in zip(PROFIT, SALES, strict=True)) / 3,
            "%",
        ),
        (
            "Divide the sum of net income over 2022 to 2024 by the sum of revenue.",
            sum(PROFIT) / sum(SALES),
            "",
        ),
        (
            "You are a credit analyst at an income fund. Using the balance sheet, work out the "
            "FY2024 quick ratio, defined as (current assets - inventories) / current liabilities. "
            "Round to two decimals.",
            0.83,
            "",
        ),
        ("Did revenue grow by more than 5% in 2024?", "no", ""),
        ("Total assets at the beginning of fiscal 2024", 352_583, "$ million"),
        ("Revenue without Services", SALES[0] - 96_169, "$ million"),
        ("Revenue two years ago", SALES[2], "$ million"),
        ("half of revenue", SALES[0] / 2, "$ million"),
        ("What was operating income excluding R&D?", 123_216 + 31_370, "$ million"),
        ("Net income excluding income taxes", PROFIT[0] + 29_749, "$ million"),
        ("Operating expenses excluding R&D", 57_467 - 31_370, "$ million"),
        ("Was net income above its 2022 level in 2024?", "no", ""),
        ("Compared with 2023, was 2024 revenue higher?", "yes", ""),
        ("Did revenue growth accelerate in 2024?", "yes", ""),
        ("Did revenue growth slow in 2024?", "no", ""),
        ("By how much are total assets larger than total liabilities?", 56_950, "$ million"),
        ("How much lower is net income than operating income?", 123_216 - PROFIT[0], "$ million"),
        ("Total assets as of last September?", 364_980, "$ million"),
        (
            "Define adjusted profit as operating income plus share-based compensation expense. "
            "What was adjusted profit in 2024?",
            123_216 + 11_688,
            "$ million",
        ),
        ("revenue per day", SALES[0] / 365, "$ million"),
        ("In which year was net income highest?", "2022", ""),
        (
            "FY24 EBITDA margin, with EBITDA = operating income + D&A",
            (123_216 + 11_445) / SALES[0],
            "%",
        ),
        ("Net income by year", dict(zip(YEARS, PROFIT, strict=True)), "$ million"),
        (
            "Show net income for the last three years",
            dict(zip(YEARS, PROFIT, strict=True)),
            "$ million",
        ),
        ("What share of FY24 sales came from outside Services?", 1 - 96_169 / SALES[0], "%"),
        (
            "What share of the FY24 increase in sales came from Services?",
            (96_169 - 85_200) / (SALES[0] - SALES[1]),
            "%",
        ),
        (
            "What would the FY24 operating margin be with share-based compensation added back?",
            (123_216 + 11_688) / SALES[0],
            "%",
        ),
        ("Of Products and Services, which shrank in fiscal 2024?", "Products", ""),
        ("Was revenue lower in 2023 than in 2022?", "yes", ""),
        ("Did Apple spend more on R&D than on buybacks in FY24?", "no", ""),
    ],
)
def test_an_annual_report(ask, question, expected, unit):
    answer = ask(APPLE, question)
    assert (answer.answer, answer.unit) == (pytest.approx(expected, abs=1e-5), unit)
    assert 0 < answer.confidence < 1


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Revenue in the latest quarter", 12_535),
        ("H1 2025 revenue", 23_664),
        ("Q1 2025 revenue", 23_664 - 12_535),
        ("Operating cash flow so far in 2025", -1_391),
    ],
)
def test_a_quarterly_report(ask, question, expected):
    assert ask(COLA, question).answer == expected


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What were Microsoft's net sales?", "It is about Apple"),
        ("What was Shell's profit before tax?", "It is about Apple"),
        ("Dell 2024 operating margin, defined as operating income / revenue?", "Apple"),
        ("Revenue in FY2019?", "It has fiscal 2022, fiscal 2023, fiscal 2024"),
        ("What were online sales?", "online"),
        ("net sales (online)", "online"),
        ("Assets under management at September 28, 2024?", "management"),
        ("How many inventories did it have?", "count"),
        ("Take revenue and divide by the footage.", "footage"),
        ("What capex is management guiding to?", "guidance"),
        ("Why did margins rise?", "asks for words"),
    ],
)
def test_it_says_why_it_cannot_answer(ask, question, cause):
    answer = ask(APPLE, question)
    assert answer.answer is None
    assert cause in answer.reason


def test_a_decline_lists_the_nearest_figures_with_a_query_for_each():
    reasoner = finreason.Reasoner.load()
    nearest = reasoner.ask(APPLE, "What were online sales?").nearest
    assert SALES[0] * 1e6 in [own.value for own in nearest]
    assert all(reasoner.query(APPLE, own.query).value == own.value for own in nearest)


def test_the_threshold_says_how_sure_an_answer_must_be():
    answer = finreason.Reasoner.load(threshold=1).ask(APPLE, "FY24 capex")
    assert answer.answer is None
    assert finreason.Reasoner.load().query(APPLE, answer.query).answer == 9_447
    with pytest.raises(finreason.InputError, match="from 0 to 1"):
        finreason.Reasoner.load(threshold=95)


def test_a_list_is_an_object_from_label_to_number(ask):
    answer = ask(APPLE, "Give me net income for each of the last three years.")
    assert answer.answer == dict(zip(("2024", "2023", "2022"), PROFIT, strict=True))


def test_an_answer_names_its_period_definition_and_sources(ask):
    answer = ask(APPLE, "current ratio")
    assert answer.period == "fiscal 2024 (the latest, as the question names none)"
    assert answer.definition == "current ratio = current assets / current liabilities"
    assert answer.value == pytest.approx(152_987 / 176_392, rel=1e-12)
    assert ProgramSolver({}).solve(parse_program(answer.program)) == answer.answer
    assert [(own.label, own.period, own.statement) for own in answer.operands] == [
        ("Total current assets", "2024-09-28", "balance"),
        ("Total current liabilities", "2024-09-28", "balance"),
    ]


def statement(folder, name, rows):
    (path := folder / name).write_text(f"Statement of income ($ in millions)\n{rows}")
    return path


def test_a_printed_measure_comes_first(ask, tmp_path):
    rows = ",2025,2024\nRevenue,900,800\nOperating income,90,70\nDepreciation,10,9\nEBITDA,104,81"
    assert ask(statement(tmp_path, "a.csv", rows), "EBITDA in 2025?").answer == 104


def test_several_filings_give_a_trend_and_the_latest_wins(ask, tmp_path):
    statement(tmp_path, "new.csv", ",2025,2024\nRevenue,121,110\nNet income,9,8.5")
    statement(tmp_path, "old.csv", ",2024,2023\nRevenue,110,100\nNet income,8,7")
    assert ask(tmp_path, "Revenue CAGR from 2023 to 2025").answer == 0.1
    answer = ask(sorted(tmp_path.glob("*.csv")), "Net income in 2024")
    assert (answer.answer, answer.operands[0].source[:7]) == (8.5, "new.csv")
    with pytest.raises(finreason.InputError, match="different companies"):
        ask([APPLE, COLA], "Revenue")


def test_a_user_adds_a_measure(tmp_path):
    (path := tmp_path / "f.toml").write_text('[owner_earnings]\nformula = "free_cash_flow - capex"')
    answer = finreason.Reasoner.load(formulas=path).ask(APPLE, "FY24 owner earnings")
    assert answer.answer == 118_254 - 2 * 9_447
    path.write_text('[a]\nformula = "revenu / 2"')
    with pytest.raises(finreason.InputError, match="revenu is no concept"):
        finreason.Reasoner.load(formulas=path)


def test_any_string_of_words_is_answered_or_declined(ask):
    random = Random(0)
    names = [name for measure in standard_measures().values() for name in measure.names]
    marks = "( ) / - + = , . ? 365 FY24 2023 Q2 minus over average revenue cash D".split()  # noqa: SIM905
    others = [
        "which",
        "by",
        "each",
        "of",
        "the",
        "excluding",
        "that",
        "did",
        "fall",
        "top",
        "5%",
        "half",
        "guidance",
        "is",
        "defined",
        "as",
    ]
    pools, earlier = (names, marks, marks, others), []
    for turn in range(24):
        words = [random.choice(random.choice(pools)) for _ in range(random.randint(1, 7))]
        answer = ask(APPLE, " ".join(["What", *words]), earlier=earlier if turn % 2 else ())
        earlier.append(answer)
        assert (answer.answer is None) == bool(answer.reason)


def test_a_fiscal_year_that_could_be_either_of_two_is_not_guessed(ask, tmp_path):
    rows = ',"Year ended January 28, 2023","Year ended January 29, 2022"\nNet sales,102,86'
    report = statement(tmp_path, "a.csv", f"{rows}\nNet income,12,9")
    assert "by its last day" in ask(report, "Net sales in fiscal 2022?").reason
    assert ask(report, "Net sales for the year ended January 28, 2023?").answer == 102


def test_a_lookup_does_not_load_torch():
    code = (
        f"import sys, finreason; finreason.Reasoner.load().ask({str(APPLE)!r}, 'FY24 capex');"
        "sys.exit('torch' in sys.modules)"
    )
    assert run([sys.executable, "-c", code], check=False).returncode == 0


def test_answer_files_keep_text_as_text_and_lose_no_row(tmp_path):
    reports = [str(APPLE), "a\0b.html", "\ud800.html"]
    rows = [{"report": report, "question": "=FY24 capex"} for report in reports]
    (path := tmp_path / "questions.json").write_text(json.dumps(rows))
    with record_run("answer") as recorded:
        answers = answer_questions(recorded, path)
    assert [answer.answer for answer in answers] == [9_447, None, None]
    stored = fetch("select * from answers order by answer")
    assert ["character" in (row["reason"] or "") for row in stored] == [False, True, True]
    write_answers(tmp_path / "a.xlsx", stored)
    write_answers(tmp_path / "a.csv", stored)
    _, question, answer, *_ = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert (question.value, question.data_type, answer.value) == ("=FY24 capex", "s", 9_447)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig") as file:
        assert next(csv.DictReader(file))["question"] == "'=FY24 capex"
