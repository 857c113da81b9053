"""The rules and the formatter, proved against the rule table: no network is involved here."""

import ast
import inspect
from itertools import product
from random import Random

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from finreason.rules.arithmetic import refeed
from finreason.rules.arithmetic.calculator import Calculator
from finreason.rules.arithmetic.problems import first_of_each, generate_cases
from finreason.rules.arithmetic.records import rule_records
from finreason.rules.arithmetic.refeed import RefeedFormatter
from finreason.rules.arithmetic.reference import exact_answer
from finreason.rules.arithmetic.syntax import RELATIONS, ProblemError
from finreason.rules.arithmetic.verigate import RewriteError

runs = st.text("0123456789", min_size=1, max_size=8) | st.text("019", min_size=1, max_size=8)
numbers = runs | st.builds("{}.{}".format, runs, runs) | st.builds(".{}".format, runs)
sums = st.recursive(
    numbers,
    lambda inner: (
        st.builds("{}{}{}".format, inner, st.sampled_from("+-*/"), inner)
        | st.builds("{}({})".format, st.sampled_from(["", "-", "+", "--"]), inner)
        | st.builds("-{}".format, inner)
    ),
    max_leaves=5,
)
vectors = st.builds("({},{},{})".format, numbers, numbers.map("-{}".format), numbers)
problems = (
    sums
    | st.builds("{}{}{}".format, sums, st.sampled_from(RELATIONS), sums)
    | st.builds("{}x{}".format, vectors, vectors)
)


@settings(max_examples=400)
@given(problem=problems, places=st.none() | st.integers(0, 8))
def test_any_problem_gets_the_exact_answer(calculator, problem, places):
    try:
        expected = exact_answer(problem, places)
    except ZeroDivisionError:
        with pytest.raises(ProblemError, match="Division by zero"):
            calculator.solve(problem, places)
    else:
        assert calculator.solve(problem, places) == expected


@pytest.mark.parametrize(
    ("problem", "places", "answer"),
    [
        ("78+263", None, "341"),
        ("6*(2/3)", None, "4"),
        ("1/3*1000000000000000000000", None, "333333333333333333333.33333"),
        ("2/3", None, "0.66667"),
        ("-1/8", 2, "-0.13"),
        ("1/3*3/2", 0, "1"),
        ("999999/1000000", None, "1"),
        ("-1/1000000", None, "0"),
        ("0.0000001+0.0000002", None, "0.0000003"),
        ("19.99*1.0825", 2, "21.64"),
        ("0.1+0.2 == 0.3", None, "yes"),
        ("1/-3 < -0.33333", None, "yes"),
        ("2-3-4", None, "-5"),
        ("-0*5", None, "0"),
        ("007.50", None, "7.5"),
        ("5.+.5", None, "5.5"),
        ("(1/3,0.0000001,0)x(0,0,2)", None, "(0.0000002,-0.66667,0)"),
        ("0." + "123456789" * 220, 3, "0.123"),
        ("(1,2,3)x(4,5,6)", None, "(-3,6,-3)"),
        ("(1/2,0,0)x(0,(1+1)/3,0)", None, "(0,0,0.33333)"),
        ("(" * 3000 + "1" + ")" * 3000, None, "1"),
        ("9" * 1000 + "+1", None, "1" + "0" * 1000),
        ("1" + "0" * 1000 + "-1", None, "9" * 1000),
    ],
    ids=lambda value: str(value)[:24],
)
def test_worked_answers(calculator, problem, places, answer):
    assert calculator.solve(problem, places) == answer


def test_a_batch_keeps_its_order_and_its_failures_apart(calculator):
    cases = first_of_each(generate_cases(0), 40, max_digits=20)
    bad, *answers, zero = calculator.solve_all(["1+", *(case.problem for case in cases), "1/0"])
    assert answers == [case.expected for case in cases]
    assert [type(bad), type(zero)] == [ProblemError, ProblemError]


@pytest.mark.parametrize(
    ("problem", "places", "cause"),
    [
        ("1/(2-2.0)", None, "Division by zero"),
        ("1" * 501 + "*2", None, "product takes numbers of at most 500"),
        ("1/-" + "3" * 501, None, "quotient takes numbers of at most 500"),
        ("1/3", 201, "from 0 to 200"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_has_no_answer_is_refused(calculator, problem, places, cause):
    with pytest.raises(ProblemError, match=cause):
        calculator.solve(problem, places)


def test_the_formatter_mentions_no_operator_sign_carry_or_digit():
    tree = ast.parse(inspect.getsource(refeed))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    texts = {
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings
    }
    # Besides the pattern of a token, there are brackets and sentences for people.
    symbols = {text for text in texts - {refeed._TOKEN.pattern} if " " not in text}
    assert symbols == {"", "<34", *"[]{}«»"}


@pytest.mark.parametrize(
    ("base", "values"), [(7, [0, 1, 6, 7, 48, 49, 342, 2400, 12345]), (3, range(19))]
)
def test_rules_of_another_base_do_that_base(following, base, values):
    calculator = following({r.window: r.output for r in rule_records(base)})
    expected = {}
    for a, b in product(values, repeat=2):
        left, right = np.base_repr(a, base), np.base_repr(b, base)
        expected |= {f"{left}+{right}": a + b, f"{left}-{right}": a - b, f"{left}*{right}": a * b}
        if b:
            expected[f"{np.base_repr(a * b, base)}/{right}"] = a
    assert [int(answer, base) for answer in calculator.solve_all(expected)] == [*expected.values()]


@given(problem=problems)
def test_relabelling_the_digits_relabels_the_answer(following, table, problem):
    labels = str.maketrans("0123456789", "7305918246")  # not even zero keeps its symbol
    rules = {window.translate(labels): reply.translate(labels) for window, reply in table.items()}
    (answer,) = following(rules).solve_all([problem.translate(labels)])
    assume(not isinstance(answer, ProblemError))
    assert answer == exact_answer(problem).translate(labels)


@pytest.mark.parametrize(
    ("window", "output", "problem", "wrong_answer"),
    [
        ("[a8+b3]", "[a+b']2", "78+263", "342"),
        ("{a,?b}", "{[[aL]Z]%b}", "2/3", "0.66666"),
        ("{a:>}", "NO", "2>1", "no"),
        ("«a+b*»", "{a+b}*»", "1+2*3", "9"),
        ("{Ma*Mb}", "M{a*b}", "-2*-3", "-6"),
        ("«a*b-c*d=e»", "{{a*b}=e}", "(1,2,3)x(4,5,6)", "(12,12,5)"),
    ],
)
def test_a_corrupted_rule_corrupts_the_answer(
    following, table, window, output, problem, wrong_answer
):
    assert following(table | {window: output}).solve(problem) == wrong_answer


@pytest.mark.parametrize(
    ("window", "output", "cause"),
    [
        ("[a8+b3]", "[a+c']1", "is malformed"),
        ("[a8+b3]", "[a+b'}1", "has no partner"),
        ("[a8+b3]", "[a8+b3]", "did not end in"),
        ("[a8+b3]", "!?", "reply is malformed"),
        ("{a=}", "a.", "answer is malformed"),
    ],
)
def test_the_gate_stops_malformed_and_endless_work(following, table, window, output, cause):
    with pytest.raises(RewriteError, match=cause):
        following(table | {window: output}).solve("78+263")


@pytest.mark.parametrize("seed", range(4))
def test_nonsense_never_crashes_or_hangs(table, seed):
    random, outputs = Random(seed), list(table.values())

    def rewrite(windows):
        return [
            table[w] if w in table and random.random() < 0.95 else random.choice(outputs)
            for w in windows
        ]

    cases = first_of_each(generate_cases(0), 20, max_digits=10)
    calculator = Calculator(RefeedFormatter(rewrite, cache=False))
    results = list(calculator.solve_all(case.problem for case in cases))
    assert any(isinstance(result, RewriteError) for result in results)
    assert all(isinstance(result, str | RewriteError | ProblemError) for result in results)


@pytest.mark.parametrize(("cache", "times_asked"), [(True, 1), (False, 2)])
def test_windows_are_merged_across_problems_and_cached_on_request(table, cache, times_asked):
    asked = []

    def rewrite(windows):
        asked.extend(windows)
        return [table[window] for window in windows]

    calculator = Calculator(RefeedFormatter(rewrite, cache=cache))
    for _ in range(2):
        assert list(calculator.solve_all(["78+263", "18+103"])) == ["341", "121"]
    assert asked.count("[a8+b3]") == times_asked


def test_the_trace_shows_each_rule_and_the_state_after_it(calculator):
    trace = []
    calculator.solve("78+263", trace=trace)
    assert [line.split() for line in trace[6:9]] == [
        ["[a8+b3]", "→", "[a+b']1", "{«[7+26']1$»=E}"],
        ["[a7+b6']", "→", "[a+b']4", "{«[+2']41$»=E}"],
        ["[+a2']", "→", "a3", "{«341$»=E}"],
    ]


def test_a_long_trace_says_where_it_stops(calculator, monkeypatch):
    monkeypatch.setattr(refeed, "MAX_TRACE_LINES", 5)
    trace = []
    assert calculator.solve("22/7", trace=trace) == "3.14286"
    assert trace[6:] == ["(the trace stops here)"]
