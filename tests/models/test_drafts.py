import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.models.drafts import Argument, DraftStep, answer_of, canonical, program_of
from finreason.models.ranker.templates import abstracted
from finreason.rules.programs.language import parse_program, program_text

PAGE = ["13", "29", "47", "61"]


def draft(text):
    def argument(operand):
        return Argument(operand, PAGE.index(operand) if operand in PAGE else None)

    steps = parse_program(text)
    return tuple(DraftStep(op, argument(left), argument(right)) for op, left, right in steps)


@st.composite
def drafts(draw):
    steps = []
    for index in range(draw(st.integers(1, 4))):
        operands = st.sampled_from([*PAGE, "const_2", *(f"#{n}" for n in range(index))])
        operator = draw(st.sampled_from(["add", "subtract", "multiply"]))
        steps.append(f"{operator}({draw(operands)}, {draw(operands)})")
    return draft(", ".join(steps))


def test_sums_are_put_in_reading_order_and_unused_steps_go():
    messy = draft("divide(13, 61), add(47, 29), add(13, #1), divide(#2, const_3)")
    expected = "add(13, 29), add(#0, 47), divide(#1, const_3)"
    assert program_text(program_of(canonical(messy))) == expected


@given(drafts())
def test_the_canonical_form_has_the_same_answer(original):
    assert answer_of(canonical(original), {}) == pytest.approx(answer_of(original, {}))


@given(drafts())
def test_filling_a_template_undoes_abstracting_it(original):
    if found := abstracted(original):
        template, mentions = found
        filled = template.filled([Argument(PAGE[mention], mention) for mention in mentions])
        assert answer_of(filled, {}) == pytest.approx(answer_of(original, {}))


def test_a_share_of_a_sum_is_one_template_whichever_number_is_the_part():
    first, its_mentions = abstracted(draft("add(13, 29), divide(13, #0)"))
    second, other_mentions = abstracted(draft("add(13, 29), divide(29, #0)"))
    assert first is second
    assert (its_mentions, other_mentions) == ([0, 1], [1, 0])


@pytest.mark.parametrize(
    ("program", "ways"),
    [("divide(13, 29)", 12), ("add(13, 29), add(#0, 47)", 4), ("add(13, 29), divide(#0, 47)", 12)],
)
def test_fillings_that_mean_the_same_are_tried_once(program, ways):
    assert len(abstracted(draft(program))[0].assignments(4)) == ways
