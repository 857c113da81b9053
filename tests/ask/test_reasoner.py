import json
from pathlib import Path

import pytest

import finreason
from finreason.rules.programs.language import parse_program
from finreason.rules.programs.solver import ProgramSolver
from finreason.stages.answering.answers import answer_questions
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
ALDER, BRENNER = EXAMPLES / "alder-annual-report.md", EXAMPLES / "brenner-segments.csv"
GROWTH = "What was the percentage change in net sales from 2024 to 2025?"


@pytest.fixture(scope="module")
def reasoner(ranker_folder):
    return finreason.Reasoner.load(ranker_folder)


def test_an_answer_can_be_checked(reasoner):
    answer = reasoner.ask(str(ALDER), GROWTH)
    assert (answer.answer, answer.unit, answer.reason) == (0.1, "%", None)
    assert answer.formula == "(1452.0 - 1320.0) / 1320.0"
    assert ProgramSolver({}).solve(parse_program(answer.program)) == answer.answer
    assert [(operand.value, operand.source) for operand in answer.operands] == [
        (1452, 'Results of operations, table 1: "Net sales" for fiscal 2025'),
        (1320, 'Results of operations, table 1: "Net sales" for fiscal 2024'),
    ]
    assert 0 < answer.confidence < 1


@pytest.mark.parametrize(
    ("report", "question", "expected", "unit"),
    [
        (ALDER, "What was the change in revenue from FY24 to FY25?", 132, "$ million"),
        (ALDER, "What was the ratio of net income to total assets in 2025?", 0.1, ""),
        (
            ALDER,
            "What was the change in restructuring charges from 2024 to 2025?",
            -18.5,
            "$ million",
        ),
        (ALDER, "What were net sales in 2024?", 1320, "$ million"),
        (ALDER, "What were total net sales in 2024?", 1320, "$ million"),
        (BRENNER, "What was the change in operating margin from 2024 to 2025?", -0.011, "%"),
    ],
)
def test_answers(reasoner, report, question, expected, unit):
    answer = reasoner.ask(report, question)
    assert (answer.answer, answer.unit) == (expected, unit)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("What was the change in net sales from 2019 to 2025?", "for fiscal 2019"),
        ("What was the change in goodwill from 2023 to 2024?", "for fiscal 2023"),
        ("What was the change in dividends from 2024 to 2025?", "dividends"),
        ("What was the change in deferred revenue from 2024 to 2025?", "deferred"),
        ("What was the change in accounts payable from 2024 to 2025?", "payable"),
        ("What was the change in operating expenses from 2024 to 2025?", "operating expenses"),
        ("Why did net sales rise?", "asks for words"),
    ],
)
def test_it_declines_with_the_reason(reasoner, question, cause):
    answer = reasoner.ask(ALDER, question)
    assert (answer.answer, answer.program, answer.operands) == (None, None, ())
    assert cause in answer.reason


@pytest.mark.parametrize("question", [" ?", "why " * 1100])
def test_a_bad_question_is_an_error(reasoner, question):
    with pytest.raises(finreason.InputError, match="question"):
        reasoner.ask(ALDER, question)


def test_a_misspelt_solver_is_an_error(ranker_folder):
    with pytest.raises(finreason.InputError, match="metarule"):
        finreason.Reasoner.load(ranker_folder, solver="metarulegpt")


def test_a_changed_file_is_read_again(reasoner, tmp_path):
    for sales, growth in ((150, 0.5), (1200, 11)):
        (path := tmp_path / "a.csv").write_text(f"Year,Net sales,Costs\n2025,{sales},7\n2024,100,6")
        assert reasoner.ask(path, GROWTH).answer == growth


def test_the_right_table_of_a_long_report_is_found(reasoner, tmp_path):
    labels = [f"Net sales of {a}{b}ia" for a in "BCDFGHJKL" for b in "aeiou"]
    labels.insert(30, "Net sales")
    tables = (f"||2025|2024|\n|-|-|-|\n|{label}|{100 + n}|100|" for n, label in enumerate(labels))
    (path := tmp_path / "long.md").write_text("\n\nThe next table follows.\n\n".join(tables))
    assert reasoner.ask(path, GROWTH).answer == 0.3
    assert reasoner.ask(path, GROWTH.replace("sales", "sales of Ceia")).answer == 0.06


def tables_of(folder, *rows):
    tables = (f"||2025|2024|\n|-|-|-|\n|{label}|{amount}|7|" for label, amount in rows)
    (path := folder / "tables.md").write_text("\n\nThe next table follows.\n\n".join(tables))
    return path


def test_a_lookup_declines_if_any_table_differs(reasoner, tmp_path):
    path = tables_of(tmp_path, *[("Net sales", 400)] * 4, ("Net sales", 950))
    answer = reasoner.ask(path, "What were net sales in 2025?")
    assert answer.answer is None
    assert ": 400 (" in answer.reason
    assert "950 (Next table follows, table 5)" in answer.reason


def test_a_lookup_answers_if_the_tables_agree(reasoner, tmp_path):
    path = tables_of(tmp_path, ("Assets", "$1.2 trillion"), ("Assets", "$1,200 billion"))
    answer = reasoner.ask(path, "What were assets in 2025?")
    assert answer.value == 1.2e12


def test_a_lookup_matches_whole_words(reasoner, tmp_path):
    path = tables_of(tmp_path, ("International revenue", 400), ("Income taxes", 30))
    assert reasoner.ask(path, "What were international revenues in 2025?").answer == 400
    assert reasoner.ask(path, "What was income tax in 2025?").answer == 30
    question = "What was internal revenue in 2025?"
    assert "'internal'" in reasoner.ask(path, question).reason
    path = tables_of(tmp_path, ("International revenue", 400), ("Internal revenue", 50))
    assert reasoner.ask(path, question).answer == 50


def test_a_price_is_not_taken_for_a_missing_year(reasoner):
    answer = reasoner.ask(ALDER, GROWTH.replace("?", " at a price of 2000 per unit?"))
    assert answer.answer is None
    assert "fiscal 2000" not in answer.reason


def test_a_name_that_starts_with_a_tilde_is_a_plain_name(reasoner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("~$a.md").write_bytes(ALDER.read_bytes())
    assert reasoner.ask("~$a.md", GROWTH).answer == 0.1


def test_json_questions_may_have_capitals_backslashes_and_tildes(ranker_folder, tmp_path):
    (tmp_path / "~$old").mkdir()
    (tmp_path / "~$old" / "a.md").write_bytes(ALDER.read_bytes())
    path = tmp_path / "questions.json"
    path.write_text(json.dumps([{"File": "~$old\\a.md", "Question": GROWTH}]))
    with record_run("answer") as run:
        assert [a.answer for a in answer_questions(run, path, str(ranker_folder))] == [0.1]


def test_a_file_of_questions_is_answered_into_the_warehouse(ranker_folder, tmp_path):
    (tmp_path / "a.md").write_bytes(ALDER.read_bytes())
    (path := tmp_path / "questions.csv").write_text(
        f"Report;Question\na.md;{GROWTH}\nb.md;{GROWTH}"
    )
    with record_run("answer") as run:
        answer_questions(run, path, str(ranker_folder))
    answered, unread = fetch("select * from answers order by report")
    assert (answered["answer"], answered["model_id"]) == ("0.1", ranker_folder.name)
    assert json.loads(answered["operands"])[0]["value"] == 1452
    assert unread["answer"] is None
    assert "Cannot read" in unread["reason"]


def test_a_question_with_no_report_is_refused(tmp_path):
    (path := tmp_path / "questions.json").write_text(json.dumps([{"question": GROWTH}]))
    with pytest.raises(finreason.InputError, match="record 1"), record_run("answer") as run:
        answer_questions(run, path)
