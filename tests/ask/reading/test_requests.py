"""Long requests, from the file to the answer."""

import pytest

import finreason
from finreason.ask.marking import in_full

REPORT = """# Harbor Tools Inc.

## Consolidated Statements of Income
(in millions of dollars)

| | 2024 | 2023 |
|---|---|---|
| Revenue | 1,000 | 800 |
| Cost of revenue | 600 | 500 |
| Gross profit | 400 | 300 |
| Operating income | 250 | 160 |
| Interest expense | 50 | 40 |
| Net income | 150 | 90 |

## Consolidated Balance Sheets
(in millions of dollars)

| | December 31, 2024 | December 31, 2023 |
|---|---|---|
| Inventories | 100 | 60 |
| Total current assets | 500 | 420 |
| Total assets | 2,000 | 1,000 |
| Total current liabilities | 200 | 210 |
"""


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    path = tmp_path_factory.mktemp("requests") / "report.md"
    path.write_text(REPORT)
    reasoner = finreason.Reasoner.load()
    return lambda question: reasoner.ask(path, question)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (
            "Before we renew the guarantee, the risk team wants a check on the tenant. Compute the"
            " current ratio for 2024, that is current assets over current liabilities.",
            2.5,
        ),
        (
            "What was interest expense in 2023? It sits below operating income. In millions.",
            40e6,
        ),
        ("What was gross profit in 2023? It is the line above operating income.", 300e6),
        ("What was net income in 2024? You will find it just below interest expense.", 150e6),
        (  # on closing assets, where our own measure has the average
            "I teach finance and need an example. What is the asset turnover for 2024? By that I"
            " mean revenue divided by total assets. Two decimals.",
            0.5,
        ),
        (
            "What was gross margin in 2024?"
            " Gross margin = (revenue \u2212 cost of revenue) / revenue.",
            0.4,
        ),
        (
            "To test a hunch of mine, I need the increase in revenue from 2023 to 2024. Compute it"
            " as (2024 - 2023) / 2023.",
            0.25,
        ),
        ("As a share of revenue, what was net income in 2024?", 0.15),
        ("I'm an MBA student, and my class is on Monday. What was revenue in 2023?", 800e6),
    ],
)
def test_what_surrounds_a_question_does_not_stop_its_answer(ask, question, answer):
    given = ask(question)
    assert in_full(given) == pytest.approx(answer), given.reason


@pytest.mark.parametrize(
    ("question", "word"),
    [
        ("I am reviewing Globex for a client. What was its revenue in 2024?", "Globex"),
        ("I cover the Marine segment. What was revenue in 2024?", "Marine"),
        ("What was revenue in 2024? I only want the figure for Mexico.", "Mexico"),
        ("What was net income in 2024? Add back the litigation charge.", "litigation"),
        ("Assume that rent rises by $5 million. What was net income in 2024?", "rent"),
    ],
)
def test_what_narrows_a_question_from_another_sentence_is_not_ignored(ask, question, word):
    given = ask(question)
    assert given.answer is None
    assert word in given.reason
