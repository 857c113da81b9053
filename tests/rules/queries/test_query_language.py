import random
from contextlib import suppress

import pytest

from finreason.core.errors import InputError
from finreason.core.periods import find_periods
from finreason.rules.queries.checker import MONEY, RATE, check
from finreason.rules.queries.describing import describe
from finreason.rules.queries.functions import FUNCTIONS
from finreason.rules.queries.measures import measures_with, standard_measures
from finreason.rules.queries.parser import parse_query
from finreason.rules.queries.periods import Shift, named_period, period_text
from finreason.rules.queries.printer import query_text
from finreason.rules.queries.tree import PRECEDENCE, Call, Constant, Infix, Name, QueryError, Text

LEAVES = [
    *map(Constant, ("2024", "5%", "0.5", "2e9", "3")),
    *map(Name, ("revenue", "gross_margin", "days", "order_book", "é")),
    *map(Text, ("Q3 FY24", 'the "A" shares', "a\\b", "# 1\n(net)", "parent", "billion", "")),
]


def random_query(rng, depth):
    if depth == 0 or rng.random() < 0.2:
        return rng.choice(LEAVES)
    if rng.random() < 0.5:
        return Infix(rng.choice([*PRECEDENCE]), *(random_query(rng, depth - 1) for _ in "lr"))
    arguments = tuple(random_query(rng, depth - 1) for _ in range(rng.choice((0, 1, 1, 2, 2, 3))))
    return Call(rng.choice([*FUNCTIONS, *["negative"] * 9]), arguments)


def test_any_tree_is_read_back_from_its_text():
    rng = random.Random(0)
    for query in (random_query(rng, 5) for _ in range(500)):
        assert parse_query(query_text(query)) == query


def test_damaged_text_is_described_or_refused_with_a_message():
    rng, described = random.Random(1), 0
    for _ in range(1500):
        text = query_text(random_query(rng, 2))
        at = rng.randrange(len(text) + 1)
        text = (
            text[:at] + rng.choice(["", "", "", *"()\"',-%\\ \0"]) + text[at + rng.randrange(2) :]
        )
        with suppress(QueryError):
            described += bool(describe(parse_query(text), standard_measures()))
    assert described > 50


def test_operators_bind_as_in_python():
    rng = random.Random(2)

    def value(query):
        if isinstance(query, Infix):
            symbol = query.symbol.replace("^", "**")
            return eval(f"({value(query.left)}) {symbol} ({value(query.right)})")
        return float(query.literal) if isinstance(query, Constant) else -value(query.arguments[0])

    for _ in range(200):
        symbols = [*rng.choices("+-*/", k=3), "**"]
        rng.shuffle(symbols)
        text = "".join(f"{rng.choice((2, 3, -2))} {symbol} " for symbol in symbols) + "2"
        assert value(parse_query(text)) == pytest.approx(eval(text))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "at(growth(revenue) >= 5%, 2024)",
            "whether the growth in revenue is at least 5%, for 2024",
        ),
        ('revenue - of(revenue, "Services")', "revenue minus revenue of Services"),
        (
            'which(top(by(revenue, parts("segment"))))',
            "which is the largest of revenue for each segment",
        ),
        (
            'count(by(change(revenue) > 0, parts("region")))',
            "a count of each region where the change in revenue is more than 0",
        ),
        (
            "scale(mean(by((revenue - ebit) / 2, years(3))), billion)",
            "the mean of ((revenue minus EBIT) divided by 2) for each of the last 3 years, "
            "in billions",
        ),
    ],
)
def test_a_query_is_said_in_plain_words(text, words):
    assert describe(parse_query(text), standard_measures()) == words


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("revenue > 5%", "sets an amount of money against a ratio"),
        ("percent(revenue)", "is an amount of money, not a ratio"),
        ("sum(revenue, employees)", "mixes"),
        ("revenu", "Did you mean revenue"),
        ("net sales", "quotation marks"),
        ('at(revenue, "the beginning of 2024")', "not one period"),
        ('at(revenue, "2023 and 2024")', "not one period"),
        ("by(revenue, years(3)) + 1", "one figure"),
        ("top(revenue)", "is written top"),
        ("years(3)", "no answer by itself"),
        ("1 + round(revenue, 2)", "outermost"),
        ('basis(revenue, "rosy")', "no basis"),
        ("prior(revenue, 1000)", "from 1 to 40"),
        ("1 < 2 < 3", "second comparison"),
        ("(" * 1000 + "1" + ")" * 1000, "nested"),
        ("-" * 1000 + "1", "nested"),
        ("1" + "+1" * 1000, "nested"),
        (f"sum({'1,' * 1500})", "parts"),
        ("1" * 5000, "characters"),
    ],
    ids=lambda text: text[:30],
)
def test_nonsense_is_refused_with_its_cause(text, message):
    with pytest.raises(QueryError, match=message):
        check(parse_query(text), standard_measures())


def test_kinds_follow_the_operations():
    assert check(parse_query("change(revenue)"), {}) == ("figure", MONEY)
    assert check(parse_query("by(growth(revenue), years(2))"), {}) == ("list", RATE)


@pytest.mark.parametrize(
    "text",
    [
        *("FY24", "2023", "Q3 2023", "H1 FY25", "2022/23", "June 30, 2025", "March 2025", "Q2"),
        *("nine months ended March 31, 2025", "Q3 2024 year to date", "six months", "YTD"),
        *("fiscal 2021, ended January 29, 2022", "the June quarter", "52 weeks ended May 1, 2021"),
    ],
)
def test_a_period_survives_being_written_into_a_query(text):
    [period] = find_periods(text)
    again = named_period(period_text(period))
    fields = ("year", "fiscal_year", "month", "day", "months", "quarter", "half", "is_year_to_date")
    assert [getattr(again, name) for name in fields] == [getattr(period, name) for name in fields]


def test_relative_periods():
    assert named_period("two years earlier") == Shift(-24)
    assert named_period("previous quarter") == Shift(-3, 3)
    assert named_period("next year") == Shift(12)


def test_a_users_formulas_are_named_queries(tmp_path):
    path = tmp_path / "formulas.toml"
    path.write_text(
        '[growth]\nformula = "(ebit or -capex) / prior(revenue) * 1_000. - optional(.5)"\n'
        '[mix]\nformula = \'of(revenue, "Services") / revenue + growth\'\nunit = "%"\n'
    )
    assert measures_with(path)["mix"].names == ("mix",)
    path.write_text('[mix]\nformula = "revenue / turnover"\n')
    with pytest.raises(InputError, match=r"\[mix\].*turnover is no concept"):
        measures_with(path)
