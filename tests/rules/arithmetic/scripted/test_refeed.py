"""The scripted formatter, proved against the rule table: no network is involved here."""

from collections import defaultdict
from itertools import product
from random import Random

import numpy as np
import pytest

from finreason.rules.arithmetic.problems import first_of_each, generate_cases
from finreason.rules.arithmetic.scripted import sheet
from finreason.rules.arithmetic.scripted.records import rule_records
from finreason.rules.arithmetic.scripted.refeed import RefeedFormatter
from finreason.rules.arithmetic.scripted.verigate import RewriteError
from finreason.rules.arithmetic.syntax import ProblemError


def test_a_batch_keeps_its_order_and_its_failures_apart(formatter):
    cases = first_of_each(generate_cases(0), 40, max_digits=20)
    *answers, failure = formatter.solve_all([*(case.problem for case in cases), "1/0"])
    assert answers == [case.expected for case in cases]
    assert isinstance(failure, ProblemError)


@pytest.mark.parametrize(
    ("problem", "places", "cause"),
    [
        ("1/(2-2.0)", None, "Division by zero"),
        ("1" * 501 + "*2", None, "product takes numbers of at most 500"),
        ("1/" + "3" * 501, None, "quotient takes numbers of at most 500"),
        ("1" * 1500 + "+." + "1" * 1500, None, "sum takes numbers of at most 2,000"),
        ("1/3", 201, "from 0 to 200"),
        ("1/3", -1, "from 0 to 200"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_has_no_answer_is_refused(formatter, problem, places, cause):
    with pytest.raises(ProblemError, match=cause):
        formatter.solve(problem, places)


@pytest.mark.parametrize(
    ("base", "values"), [(7, [0, 1, 6, 7, 48, 49, 342, 2400, 12345]), (3, range(19))]
)
@pytest.mark.parametrize("alignment", ["network", "formatter"])
def test_rules_of_another_base_do_that_base(following, alignment, base, values):
    formatter = following({r.window: r.output for r in rule_records(base)}, alignment)
    expected = {}
    for a, b in product(values, repeat=2):
        left, right = np.base_repr(a, base), np.base_repr(b, base)
        expected |= {f"{left}+{right}": a + b, f"{left}-{right}": a - b, f"{left}*{right}": a * b}
        if b:
            expected[f"{np.base_repr(a * b, base)}/{right}"] = a
    assert [int(answer, base) for answer in formatter.solve_all(expected)] == [*expected.values()]


@pytest.mark.parametrize(
    ("window", "output", "problem", "wrong_answer"),
    [
        ("E(8+3)", "12", "78+263", "342"),
        ("R6", "0", "2/3", "0.66666"),
        ("U1", "3", "8/4", "3"),
        ("Y>+", "no", "2>1", "no"),
        ("O+*", ">", "1+2*3", "9"),
        ("G-*-", "-", "-2*-3", "-6"),
        ("Vi", "q*w", "(1,2,3)x(4,5,6)", "(12,6,-3)"),
    ],
)
def test_a_corrupted_rule_corrupts_the_answer(
    following, table, window, output, problem, wrong_answer
):
    assert following(table | {window: output}).solve(problem) == wrong_answer


@pytest.mark.parametrize(
    ("window", "output", "problem", "cause"),
    [
        ("E(8+3)", "1x", "78+263", "E\\(8\\+3\\)' is malformed"),
        ("S7cg", "cg7g", "78+263", "shift rule gave a malformed"),
        ("E(7-4)", "7", "7/4", "count rule did not end"),
        ("O^+", ">", "1+2", "order rule gave a malformed"),
    ],
)
def test_the_gate_stops_malformed_and_endless_work(
    following, table, window, output, problem, cause
):
    with pytest.raises(RewriteError, match=cause):
        following(table | {"U9": "9", window: output}).solve(problem)


@pytest.mark.parametrize("seed", range(4))
def test_well_formed_nonsense_never_crashes_or_hangs(following, table, seed):
    random, outputs = Random(seed), defaultdict(list)
    for window, output in table.items():
        outputs[window[0]].append(output)

    def rewrite(windows):
        return [
            table[w] if w in table and random.random() < 0.95 else random.choice(outputs[w[0]])
            for w in windows
        ]

    cases = first_of_each(generate_cases(0), 20, max_digits=10)
    results = list(RefeedFormatter(rewrite, cache=False).solve_all(c.problem for c in cases))
    assert any(isinstance(result, RewriteError) for result in results)
    assert all(isinstance(result, str | RewriteError | ProblemError) for result in results)


@pytest.mark.parametrize(("cache", "times_asked"), [(True, 1), (False, 2)])
def test_windows_are_merged_across_problems_and_cached_on_request(table, cache, times_asked):
    asked = []

    def rewrite(windows):
        asked.extend(windows)
        return [table[window] for window in windows]

    formatter = RefeedFormatter(rewrite, cache=cache)
    for _ in range(2):
        assert list(formatter.solve_all(["78+263", "18+103"])) == ["341", "121"]
    assert asked.count("E(8+3)") == times_asked


def test_the_trace_is_the_papers_worked_example(following, table):
    trace = []
    following(table).solve("78+263", trace=trace)
    assert [line.split()[:2] for line in trace[1:-1]] == [
        ["map", "78cgd"],
        ["shift", "7cg8d"],
        ["shift", "c7g8d"],
        ["pair", "2|(7+6)|(8+3)"],
        ["compute", "2|13|11"],
        ["carry", "(2+1)|(3+1)|1"],
        ["compute", "3|4|1"],
    ]
    assert trace[5].endswith("(7+6) -> 13, (8+3) -> 11")


def test_a_long_trace_says_where_it_stops(formatter, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_TRACE_LINES", 5)
    trace = []
    assert formatter.solve("22/7", trace=trace) == "3.14286"
    assert trace[5:] == ["(the trace stops here)"]
