import json
from pathlib import Path

import pytest
from typer.testing import CliRunner

import finreason
from finreason.cli.ask import app

APPLE = Path(__file__).parents[1] / "documents" / "excerpts" / "apple-10-k-2024.html.gz"
SALES, SERVICES, PROFIT = (391_035, 383_285, 394_328), (96_169, 85_200), (93_736, 96_995)


@pytest.mark.parametrize(
    "turns",
    [
        {
            "What was revenue in 2024?": SALES[0],
            "and the year before?": SALES[1],
            "what is the difference?": SALES[0] - SALES[1],
            "in percent?": SALES[0] / SALES[1] - 1,
        },
        {
            "Revenue in 2023": SALES[1],
            "what about Services?": SERVICES[1],
            "and in 2024?": SERVICES[0],
            "in billions?": SERVICES[0] / 1000,
        },
        {
            "How much did revenue change in 2024?": SALES[0] - SALES[1],
            "and net income?": PROFIT[0] - PROFIT[1],
            "what was the 2023 value?": PROFIT[1],
            "what percentage change does this represent?": PROFIT[0] / PROFIT[1] - 1,
        },
        {
            "What was net income in 2023?": PROFIT[1],
            "what is that divided by revenue?": PROFIT[1] / SALES[1],
            "What were total assets?": 352_583,
        },
        {
            "net sales 2022": SALES[2],
            "2023?": SALES[1],
            "and 2024?": SALES[0],
            "what is the total?": sum(SALES),
            "what is that divided by 3?": sum(SALES) / 3,
        },
        {"What was revenue in 2019?": None, "and in 2022?": SALES[2], "what about Brazil?": None},
    ],
    ids=lambda own: next(iter(own)),
)
def test_a_conversation(turns):
    reasoner, earlier = finreason.Reasoner.load(), []
    for question, expected in turns.items():
        earlier.append(answer := reasoner.ask(APPLE, question, earlier=earlier))
        assert answer.answer == pytest.approx(expected, abs=1e-5), (question, answer.reason)


def test_a_follow_up_says_that_it_is_one_and_needs_an_earlier_question():
    ask = finreason.Reasoner.load().ask
    answer = ask(APPLE, "and the year before?", earlier=["at(revenue, 2024)"])
    assert (answer.answer, answer.path) == (SALES[1], "follow-up, statement")
    assert ask(APPLE, "and the year before?").answer is None
    with pytest.raises(finreason.InputError, match="list"):
        ask(APPLE, "and the year before?", earlier=answer)


def test_the_command_takes_a_question_a_line():
    lines = "Revenue in 2024?\n\n???\nand the year before?\n"
    result = CliRunner().invoke(app, ["ask", str(APPLE), "--json"], input=lines)
    answers = [json.loads(line)["answer"] for line in result.stdout.splitlines()]
    assert answers == [SALES[0], None, SALES[1]]
