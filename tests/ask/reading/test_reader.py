"""The shipped reader, with no filing."""

import pytest

from finreason.ask.reading.companies import own_names
from finreason.ask.reading.marked import MarkedQuestion
from finreason.ask.reading.proposing import Reader, Setting
from finreason.ask.reading.training import TRAINED_ON, marked_questions
from finreason.models.families import SHIPPED
from finreason.rules.queries.measures import standard_measures
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.printer import query_text


def queries(question, names=(), segments=()):
    reader = Reader.load(SHIPPED["filings"], standard_measures())
    labels = {(word,) for own in segments for word in own.lower().split()}
    readings = reader.read(question, Setting(own_names(names, segments), labels)).readings
    return [query_text(own.query) for own in readings]


@pytest.mark.parametrize(
    ("question", "query"),
    [
        ("Revenue by segment in 2024", 'at(by(revenue, parts("segment")), "2024")'),
        ("Which region grew fastest?", 'which(top(by(growth(revenue), parts("region"))))'),
        (
            "Top end of the FY25 revenue guidance?",
            'basis(at(revenue, "FY2025"), "high", "guidance")',
        ),
        ("How much did they spend on sales and marketing?", "sales_and_marketing"),
        ("Revenue for FY21, the year to June 2021", 'at(revenue, "FY2021")'),
        ("Was goodwill at least $2 billion?", "goodwill >= 2000000000"),
        (
            "Let cover = EBIT / capex, where EBIT = revenue - goodwill. What was cover in 2024?",
            'at((revenue - goodwill) / "capex", "2024")',
        ),
    ],
)
def test_the_first_reading(question, query):
    assert queries(question)[0] == query


@pytest.mark.parametrize(
    "name", ["Procter & Gamble's", "P&G", "PG", "The Procter and Gamble Company's"]
)
def test_the_companys_name_is_no_part_of_a_figures(name):
    assert queries(f"{name} revenue", ("The Procter & Gamble Company", "PG"))[0] == "revenue"


def test_a_segment_keeps_the_companys_name():
    found = queries("FedEx Ground revenue", ("FedEx Corp",), ("FedEx Ground",))
    assert 'of(revenue, "FedEx Ground")' in found


def test_queries_are_alike_only_if_they_mean_the_same():
    means = MarkedQuestion.of("[m1 Sales] growth in [p1 2024] ||| at(growth(m1), p1)").meaning()
    assert means(parse_query('at("sales", "2024") / at("sales", "2023") - 1'))
    assert not means(parse_query('at(change("sales"), "2024")'))
    assert not means(parse_query('growth("sales")'))


def test_no_set_aside_question_is_trained_on():
    trained = {own.text for own in marked_questions(*TRAINED_ON)}
    assert trained.isdisjoint(own.text for own in marked_questions("set-aside.txt"))
