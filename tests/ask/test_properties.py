"""A word that changes a question's meaning changes its answer. Padding does not."""

from pathlib import Path
from random import Random

import pytest

import finreason

APPLE = Path(__file__).parents[1] / "documents" / "excerpts" / "apple-10-k-2024.html.gz"
FIGURES = ("revenue", "net income", "gross profit", "operating cash flow", "capex", "total assets")
FRAMES = ("{}", "What was {}?", "What was {} in 2024?", "How much was {} for fiscal 2023?")
CHANGES = (
    *("half of {}", "a third of {}", "twice {}", "10% of {}", "{} per day", "{} per employee"),
    *("{} a year earlier", "{} two years ago", "{} for the first quarter", "next year's {}"),
    *("{} excluding Services", "{} without leases", "{} other than Europe", "{} before refunds"),
    *("online {}", "{} (wholesale)", "{} in Brazil", "recurring {}", "{} from licensing"),
    *("median {}", "budgeted {}", "organic {}", "{} growth", "Samsung's {}", "{} by country"),
    *("the square root of {}", "the log of {}", "incremental {}", "the {} shortfall"),
)
# The reader trained on none of these.
PADDING = (
    "This is for a memo that goes out on Friday.",
    "You are an associate at a long-only fund.",
    "Thanks in advance!",
    "My colleague is on holiday, so it has landed with me.",
    "No need to show any working.",
    "I have the report open but cannot find it.",
    "Our professor set this as homework.",
)


@pytest.fixture
def value():
    ask = finreason.Reasoner.load().ask
    return lambda question: ask(APPLE, question).value


def test_a_word_that_changes_the_meaning_changes_the_answer_or_declines(value):
    random = Random(0)
    for change in CHANGES * 2:
        figure, frame = random.choice(FIGURES), random.choice(FRAMES)
        plain, changed = value(frame.format(figure)), frame.format(change.format(figure))
        assert plain is not None, frame.format(figure)
        assert value(changed) != plain, changed


def test_padding_and_the_companys_name_change_nothing(value):
    random = Random(0)
    for _ in range(40):
        figure, frame = random.choice(FIGURES), random.choice(FRAMES[1:])
        name = random.choice(("{}", "Apple's {}", "Apple {}", "{} at Apple Inc."))
        sentences = [
            frame.format(name.format(figure)),
            *random.sample(PADDING, random.randint(0, 2)),
        ]
        padded = " ".join(random.sample(sentences, len(sentences)))
        assert value(padded) == value(frame.format(figure)) is not None, padded


@pytest.mark.parametrize(
    "question",
    [
        "Did revenue hit a record in 2024?",
        "Did revenue beat expectations in 2024?",
        "Is debt too high?",
        "Was revenue equal to 391 billion?",
        "Did revenue grow every year?",
        "Has revenue ever fallen?",
        "Did both revenue and net income grow in 2024?",
        "Did gross margin worsen in 2024?",
        "Was gross margin above 40?",
        "Revenue in calendar 2024",
        "Revenue through 2023",
        "What will revenue be?",
        "How much cash did Apple generate?",
        "What was the statutory tax rate?",
        "What was R&D net of tax?",
        "Revenue rounded down to the nearest billion",
    ],
)
def test_a_question_near_one_that_it_can_answer_is_declined(value, question):
    assert value(question) is None
