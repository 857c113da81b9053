import re
from collections import Counter

import pytest

from finreason.rules.arithmetic.problems import PAPER_SETS, first_of_each, generate_cases
from finreason.rules.arithmetic.reference import exact_answer, mark


def operands(test_set):
    return [re.findall(r"\d+", c.problem) for c in generate_cases(0) if c.test_set == test_set]


def test_the_sets_are_seeded_and_hold_no_training_record(table):
    cases = generate_cases(0)
    assert sum(case.test_set in PAPER_SETS and case.digits >= 10 for case in cases) == 8000
    assert {c.digits for c in cases if c.test_set == "length_sweep"} == {10, 30, 100, 300, 1000}
    assert not any(f"E({case.problem})" in table for case in cases)
    again, fresh = (generate_cases.__wrapped__(seed, ("division",)) for seed in (0, 1))
    assert set(again) <= set(cases)
    assert not set(fresh) & set(cases)


def test_perfect_additions_carry_through_every_column():
    for left, right in operands("perfect_decimal_addition"):
        sums = [int(a) + int(b) for a, b in zip(left, right, strict=True)]
        assert sums == [9] * (len(left) - 1) + [10]


def test_reversed_subtractions_are_negative_and_often_start_alike():
    pairs = operands("reverse_magnitude_subtraction")
    assert all(int(left) < int(right) for left, right in pairs)
    assert sum(left[:2] == right[:2] for left, right in pairs) > len(pairs) / 3


def test_misplaced_subtractions_alternate():
    for left, right in operands("misplaced_subtraction"):
        larger = "".join("<>"[a > b] for a, b in zip(left, right, strict=True))
        assert "<<" not in larger
        assert ">>" not in larger


def test_log_space_spreads_evenly_over_the_magnitudes():
    lengths = Counter(len(number) for pair in operands("log_space") for number in pair)
    assert sorted(lengths) == list(range(1, 21))
    assert max(lengths.values()) < 1.5 * min(lengths.values())


def test_the_first_few_of_a_set_cover_its_lengths():
    chosen = first_of_each(generate_cases(0), 4, max_digits=30)
    assert [c.digits for c in chosen if c.test_set == "length_sweep"] == [10, 30, 10, 30]


@pytest.mark.parametrize(
    ("problem", "answer"),
    [("1/8", "0.125"), ("-2/3", "-0.66667"), ("+.5*200", "100"), ("0.001*0.001", "0.000001")],
)
def test_exact_answers(problem, answer):
    assert exact_answer(problem) == answer


@pytest.mark.parametrize(
    ("expected", "answer", "is_right", "ratio"),
    [
        ("1200.5", ["1200.50"], True, 0),
        ("0.00001", ["1e-05"], True, 0),
        ("0.125", ["12.5%"], True, 0),
        ("0", ["-0.0"], True, 0),
        ("0", ["3"], False, 1),
        ("100", ["90"], False, 0.1),
        ("-100", ["-90"], False, 0.1),
        ("5", ["-5"], False, 2),
        ("5", ["yes"], False, 1),
        ("5", [None], False, 1),
        ("yes", ["yes"], True, 0),
        ("no", [None], False, 1),
        ("(1,2,4)", ["1", "2", "1"], False, 0.25),
        ("(1,2,3)", ["1", "2"], False, 1),
        ("(1,2,3)", ["1", "2", None, "3"], False, 1),
    ],
)
def test_marking(expected, answer, is_right, ratio):
    assert mark(expected, answer) == (is_right, pytest.approx(ratio))
