import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.core.page import Page
from finreason.rules.programs.scorer import Attempt, outcome
from finreason.sources.replies import read_reply

PAGE = Page((), (("", "2024", "2023"), ("sales, net", "5", "4")), ())


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("The answer is 12.5%.", 0.125),
        (
            "Growth was 12.5%.\n\nQuestion: And costs?\nAnswer: The answer is 7.",
            0.125,
        ),
        ("41\n**Q2:** And in 2019?\n38", 41),
        ("Answer: 3\n\n### Problem 2: What is 2 + 2?\nAnswer: 4", 3),
        ("Let me see.\nQuestion: What was the change?\nThe answer is 9.", 9),
        ("The answer is 28 pct", 0.28),
        ("It fell by 4.5pc.", 0.045),
        (r"$\boxed{1.25 \times 10^{6}}$", 1_250_000),
        (r"The answer is $3.2 \cdot 10^{-2}$.", 0.032),
        ("### Final Answer\n\n**$100 million** (from $800 million to $900 million)", 100),
        ("**Answer**\n42, down from 50", 42),
        ("Sales rose from 400 to 450 in 2024.\n\n**Final Answer:** -12.5 percent", -0.125),
        ("**Answer**: $1,234.5 million, up from 900.", 1234.5),
        ("The answer is:\n\n**(32)**", -32),
        ("The answer is approximately 4.2 (in 2019).", 4.2),
        (r"So $\frac{1}{8} = \boxed{12.5\%}$.", 0.125),
        ("<think>The answer is 3? No.</think>\n7", 7),
        ("It rose by 13.8 between 2018 and 2019.", 13.8),
        ("5 - 4 = 1\n#### 1", 1),
        ("Yes, 5 is more than 4.", "yes"),
        ("5 is less than 6, so the answer is no.", "no"),
        ('```json\n{"reasoning": "5 and 4", "answer": "25%"}\n```', 0.25),
        ("First subtract.\n```text\nsubtract(5, 4), divide(#0, 4)\n```\nThat gives 20%.", 0.25),
        ("#0 = subtract(5, 4)\n#1 = divide(#0, 4)", 0.25),
        ("Not add(1, 1) but this: `divide(subtract($5, 4), 4)`.", 0.25),
        ("table_average(sales, net, none)", 4.5),
        ("```python\nans = (5 - 4) / 4\n```", 0.25),
        ("Formula: (5 - 4) / 4", 0.25),
        ("(5 - 4) / 4 = 0.3", 0.25),
        ("The answer is 1 / 4 = 25%.", 0.25),
        ("", None),
        ("I'm sorry, I cannot find the figure for the 3 months.", None),
        ("<think>It is 5", None),
        ("subtract(5, 4), divide(#0, 4", None),
        ("```python\nimport os\nprint(os.getpid() + 2)\n```", None),
    ],
)
def test_a_reply_is_read_as_models_write_it(reply, answer):
    assert outcome(read_reply(reply), PAGE) == answer


@pytest.mark.parametrize("reply", ["divide(1, 4)\nThe answer is 0.3.", "1 / 4 = 0.3"])
def test_a_model_that_was_asked_for_the_answer_gets_no_calculator(reply):
    assert read_reply(reply, prefers_program=False) == Attempt(answer=0.3)


_PIECES = [
    "add(",
    ")",
    "(",
    "1",
    ", ",
    "#0",
    "```",
    "\n",
    "answer is ",
    "=",
    "%",
    "**",
    "{",
    "9e999",
]


@given(st.lists(st.sampled_from(_PIECES) | st.text(max_size=3), max_size=30).map("".join))
def test_any_text_gives_a_program_or_an_answer_or_neither(reply):
    attempt = read_reply(reply)
    assert not (attempt.program and attempt.answer is not None)
