from pathlib import Path

import pytest

from finreason.ask.answer import Answer
from finreason.ask.marking import in_full, is_right
from finreason.core.report_example import ReportExample, ReportQuestion


@pytest.mark.parametrize(
    ("given", "gold", "expected"),
    [
        (100.4, 100.0, True),
        (100.6, 100.0, False),
        (None, None, True),
        (0.0, None, False),
        ("no", "no", True),
        ("no", "No par stock", False),
        ("Money market accounts", "Money market", True),
        ("Savings", "Money market", False),
        ("fiscal 2018", "FY18", True),
        ("fiscal 2018", 2018.0, True),
        ("fiscal 2019", "FY18", False),
        ("Q3 of fiscal 2022", "September 30, 2022", True),
        ("Q2 of fiscal 2022", "September 30, 2022", False),
        ("Q4 2019", "Fourth Quarter", True),
        ("Q3 2019", "Fourth Quarter", False),
        ("fiscal 2019", "Fourth Quarter", False),
        ({"b": 2.0, "a": 1.0}, {"A": 1.0, "B": 2.0}, True),
        ({"a": 1.0, "b": 2.0, "c": 3.0}, {"A": 1.0, "B": 2.0}, False),
        ({"a": 1.0}, 1.0, False),
    ],
)
def test_numbers_names_and_lists_are_marked(given, gold, expected):
    example = ReportExample("q", "r", ReportQuestion("?", Path("r")), gold)
    assert is_right(given, example) == expected


def test_a_list_is_taken_in_its_unit():
    assert in_full(Answer({"Europe": 1.5}, "$ million")) == {"Europe": 1_500_000}
