import random

import pytest

STATEMENT = """<p>Statements of Income</p><table>
    <tr><td>Year ended December 31,</td><td>2024</td><td>2023</td></tr>
    <tr><td>Net sales</td><td>$900</td><td>$800</td></tr>
    <tr><td>Net income</td><td>90</td><td>80</td></tr></table>"""


@pytest.fixture
def stated(filing):
    """These fields of each figure of some sentences, in a report on 2024."""

    def read(text, *fields):
        paragraphs = "".join(f"<p>{line}</p>" for line in text.split("\n"))
        facts = (fact for fact in filing(STATEMENT + paragraphs).facts if fact.sentence)
        return [tuple(getattr(fact, name) for name in ("value", *fields)) for fact in facts]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "We expect fiscal 2025 revenue of $5 to $6 million.",
        "Revenue for 2025 is expected to be between $5 million and $6 million.",
        "Our 2025 revenue guidance is $5-$6 million.",
        "For 2025, we anticipate revenue in the range of $5.0 million to $6.0 million.",
    ],
)
def test_guidance_has_two_ends(stated, text):
    assert stated(text, "concept", "scenario", "bound", "fiscal_year") == [
        (5e6, "revenue", "guidance", "low", 2025),
        (6e6, "revenue", "guidance", "high", 2025),
    ]


def test_a_rise_from_one_amount_to_another_is_no_range(stated):
    text = "Rent rose from $4 million in 2023 to $5 million in 2024."
    assert stated(text, "bound", "fiscal_year") == [(4e6, "", 2023), (5e6, "", 2024)]


@pytest.mark.parametrize(
    "text",
    [
        "Rent was $5 million and $4 million in 2024 and 2023, respectively.",
        "In 2024 and 2023, rent was $5 million and $4 million, respectively.",
        "Rent was $5 million in 2024, compared with $4 million in 2023.",
        "Rent for the year was £5m (2023: £4m).",
        "Rent was $5 million in 2024, up from $4 million a year earlier.",
        "Rent was £5m (2023 - restated: £4m).",
        "Rent was $5 million compared to $4 million last year.",
        "At December 31, 2024 and 2023, we owed rent of $5 million and $4 million, respectively.",
    ],
)
def test_each_figure_has_its_own_period(stated, text):
    assert stated(text, "fiscal_year") == [(5e6, 2024), (4e6, 2023)]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("Rent and rates were $5 million and $4 million, respectively.", ["Rent", "rates"]),
        (
            "Rent was $5 million and $4 million for shops and offices, respectively.",
            ["Rent, shops", "Rent, offices"],
        ),
    ],
)
def test_respectively_may_list_things(stated, text, labels):
    assert stated(text, "label") == [(5e6, labels[0]), (4e6, labels[1])]


def test_the_period_of_a_comparison_is_not_the_figures_own(stated):
    text = (
        "EPS rose to $6.68, including a $0.02 gain, compared to $5.41 including a $0.05 gain, "
        "in 2023."
    )
    assert stated(text, "fiscal_year") == [(6.68, 2024), (0.02, 2024), (5.41, 2023), (0.05, 2023)]


def test_a_list_takes_the_period_and_the_scenario_of_its_lead_in(stated):
    text = "For fiscal 2025, the company expects:\nNet sales of $950 million\nRent of $6 million"
    assert stated(text, "scenario", "fiscal_year") == [
        (950e6, "guidance", 2025),
        (6e6, "guidance", 2025),
    ]


def test_none_is_an_amount_and_brackets_are_a_loss(stated):
    text = "There were no borrowings at December 31, 2023. The result was ($48) million in 2024."
    assert stated(text, "unit", "fiscal_year") == [(0, "USD", 2023), (-48e6, "USD", 2024)]


def test_nil_is_an_amount(stated):
    assert stated("Dividends paid were £nil (2023: £4m).", "fiscal_year") == [
        (0, 2024),
        (4e6, 2023),
    ]


def test_the_figures_after_an_event_are_that_events(stated):
    text = (
        "In March 2023, we bought Quay Tools. We recorded $9 million of goodwill. Costs included "
        "$2 million related to a lease signed in 2019, and $1 million of fees. "
        "Its debt is $3 million."
    )
    assert stated(text, "fiscal_year", "section") == [
        *((value, 2023, "Quay Tools") for value in (9e6, 2e6, 1e6)),
        (3e6, 2024, "Quay Tools"),
    ]


def test_a_basis_in_a_sentence(stated):
    text = "GAAP diluted EPS was $1.05 and non-GAAP diluted EPS was $1.11 in 2024."
    assert stated(text, "basis", "unit") == [
        (1.05, "statutory", "USD per share"),
        (1.11, "adjusted", "USD per share"),
    ]


def test_a_change_is_not_the_thing_itself(stated):
    text = "Advertising expense increased $2 million, or 5%, to $42 million in 2024."
    assert stated(text, "concept") == [(2e6, None), (0.05, None), (42e6, "advertising")]


def test_what_falls_due_later_is_owed_now(stated):
    text = "We have $300 million of notes that mature in 2027."
    assert stated(text, "fiscal_year", "due_year") == [(300e6, 2024, 2027)]


def test_any_list_is_dealt_out_to_its_years(stated):
    chance, sentences, wanted = random.Random(0), [], []
    for _ in range(60):
        years = chance.sample(range(2015, 2025), chance.randint(2, 4))
        amounts = [chance.randint(1, 999) for _ in years]
        dates, figures = (
            f"{', '.join(own[:-1])}{chance.choice([',', ''])} and {own[-1]}"
            for own in ([*map(str, years)], [f"${amount} million" for amount in amounts])
        )
        ways = (f"Rent was {figures} in {dates}", f"For {dates}, we paid {figures}")
        sentences.append(f"{chance.choice(ways)}, respectively.")
        wanted += [(amount * 1e6, year) for amount, year in zip(amounts, years, strict=True)]
    assert stated("\n".join(sentences), "fiscal_year") == wanted


def test_words_in_any_order_give_only_figures_that_are_printed(filing):
    words = [
        "$5",
        "£4m",
        "($3) million",
        "7%",
        "nil",
        "no debt",
        "two stores",
        "12 cents",
        "to",
        "and",
        ",",
        "(",
        ")",
        ":",
        "-",
        "or",
        "from",
        "between",
        "was",
        "rose",
        "expects",
        "compared to",
        "including",
        "respectively",
        "last year",
        "per share",
        "2023",
        "Q2",
        "fiscal 2025",
        "March 31",
        "February 29, 2024",
        "the quarter",
        "at",
        "due in",
        "(2023:",
        "rent",
        "six months ended",
    ]
    chance = random.Random(0)
    lines = (" ".join(chance.choices(words, k=chance.randint(3, 14))) for _ in range(400))
    facts = filing(STATEMENT + "".join(f"<p>It {line}.</p>" for line in lines)).facts
    stated = [fact for fact in facts if fact.sentence]
    assert len(stated) > 300
    assert all(fact.sentence[fact.cell :].startswith(fact.printed) for fact in stated)


def test_a_count_for_the_year_before_after_a_dash(stated):
    said = "As at December 31, 2024, there were 405,000 shares (2023 - 810,000) held in escrow."
    assert stated(said, "fiscal_year") == [(405_000, 2024), (810_000, 2023)]
