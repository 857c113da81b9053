import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.rules.programs.language import (
    ARITHMETIC_OPERATORS,
    CONSTANTS,
    MAX_STEPS,
    TABLE_OPERATORS,
    ProgramError,
    Step,
    parse_program,
    parse_tokens,
    program_text,
    program_tokens,
)

operands = st.sampled_from((*CONSTANTS, "#0", "#3", "-1.5", "8%", "1,234.5", ".5"))
row_names = st.sampled_from(("sales", "other , net", "loss ( gain )", "add(ed) value", "2019"))
steps = st.builds(Step, st.sampled_from(ARITHMETIC_OPERATORS), operands, operands) | st.builds(
    Step, st.sampled_from(TABLE_OPERATORS), row_names, st.just("none")
)


@given(st.lists(steps, min_size=1, max_size=6).map(tuple))
def test_both_written_forms_read_back(program):
    assert parse_program(program_text(program)) == program
    assert parse_tokens(program_tokens(program)) == program


@given(st.lists(st.sampled_from(("add(", "table_max(", ")", "(", ",", " ", "1", "#0", "EOF"))))
def test_any_pieces_are_read_or_refused(pieces):
    for read, written in ((parse_tokens, pieces), (parse_program, "".join(pieces))):
        with contextlib.suppress(ProgramError):
            assert all(step.operator in ("add", "table_max") for step in read(written))


@pytest.mark.parametrize(
    "text",
    [
        "subtract(5,3),divide(#0,3)",
        " subtract( 5 , 3 ) ,\n divide( #0 , 3 ), EOF",
        "Subtract(5,\xa03),\xa0DIVIDE(#0, 3)",
        "divide(subtract(5, 3), 3)",
    ],
)
def test_a_program_may_be_spaced_capitalised_or_nested(text):
    assert parse_program(text) == (Step("subtract", "5", "3"), Step("divide", "#0", "3"))


def test_the_last_step_is_kept_when_eof_is_missing():
    assert len(parse_tokens(["add(", "1", "2", ")", "add(", "#0", "2", ")"])) == 2


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12",
        "mod(1, 2)",
        "add(1)",
        "add(1, 2",
        "add(1, 2), " * (MAX_STEPS + 1),
        "add(" * 2000 + "1" + ", 2)" * 2000,
        f"add({'1' * 5000}x, 2)",
    ],
    ids=lambda text: text[:12],
)
def test_malformed_and_oversized_programs_are_refused(text):
    with pytest.raises(ProgramError):
        parse_program(text)
