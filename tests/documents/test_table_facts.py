"""Each kind of table in several wordings, and each wording in every format."""

import pytest

from finreason.core.errors import InputError
from finreason.documents.reading import read_report
from tests.documents import layouts

STATEMENTS = """Harbor Tools Corporation
    Consolidated Statements of Income
    (in millions)
    Years Ended December 31,|2024|2023
    Net sales|$1,000|$900
    Operating income|250|200
    Net income|$180|$150

    Consolidated Balance Sheets
    (in millions)
    December 31,|2024|2023
    Cash and cash equivalents|$50|$40
    Total assets|$2,000|$1,800
    Total liabilities|$900|$850

"""


@pytest.fixture(params=layouts.FORMATS)
def facts(request, filing):
    def in_tables(text):
        found = filing(layouts.FORMATS[request.param](text), f"a.{request.param}").facts
        return [fact for fact in found if not fact.sentence]

    return in_tables


def described(facts, *fields):
    """By each printed figure."""
    return {f.printed: " ".join(str(own) for n in fields if (own := getattr(f, n))) for f in facts}


def basis_of(facts, concept):
    usual = {"group", "actual", "statutory", "reporting", ""}
    return {
        fact.printed: " ".join(own for own in fact.full_basis if own not in usual)
        for fact in facts
        if fact.concept == concept and not fact.segment
    }


def income(header, revenues, title="Income statement"):
    lines = [f"Revenue|{revenues}"]
    for label, digit in (
        ("Operating profit", "3"),
        ("Profit before tax", "2"),
        ("Net profit", "1"),
    ):
        lines.append("|".join([label, *[digit] * len(revenues.split("|"))]))
    return "\n".join([*filter(None, [title]), header, *lines, "", ""])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            income("|Group|~|Parent|~\n£m|2024|2023|2024|2023", "90|80|20|10"),
            {"90": "", "80": "", "20": "parent", "10": "parent"},
        ),
        (
            income("£m|2024|2023", "20|10", "Company income statement")
            + income("£m|2024|2023", "90|80", "Group income statement"),
            {"90": "", "80": "", "20": "parent", "10": "parent"},
        ),
        (income("|2024|2023", "20|10", "Standalone income statement"), {"20": "", "10": ""}),
        (
            income("|Successor|Predecessor\n|2024|2023", "90|80"),
            {"90": "", "80": "predecessor"},
        ),
        (
            income("|FY24 Actual|FY24 Plan|FY25 Forecast", "90|95|99"),
            {"90": "", "95": "budget", "99": "forecast"},
        ),
        (income("|2023A|2024A|2025E", "80|90|99"), {"80": "", "90": "", "99": "forecast"}),
        (
            income("|Year ended 30 June 2023|~|~\n|As reported|Correction|As revised", "85|(5)|80"),
            {"85": "as first reported", "(5)": "restatement", "80": ""},
        ),
        (income("|2024|2023 (as adjusted)", "90|80"), {"90": "", "80": ""}),
        (
            income("|2024|~|~\n£m|Underlying|Non-underlying|Total", "88|2|90"),
            {"88": "adjusted", "2": "exceptional items", "90": ""},
        ),
        (
            income("|2024|2023", "90|80")
            + income("|2024|2023", "99|89", "Unaudited pro forma results are as follows:"),
            {"90": "", "80": "", "99": "pro forma", "89": "pro forma"},
        ),
        (
            income("|2023|2024|2024\n(in millions)|RMB|RMB|US$", "650|730|100"),
            {"650": "", "730": "", "100": "convenience"},
        ),
        (
            STATEMENTS
            + "Outlook\n(in millions)|Full year 2025\nNet sales|$1,050 - $1,100\nMargin|9%",
            {"$1,000": "", "$900": "", "$1,050 - $1,100": "guidance high"},
        ),
        (
            STATEMENTS + "2025 guidance\n(in millions)|Low|High\nNet sales|$1,050|$1,100",
            {"$1,000": "", "$900": "", "$1,050": "guidance low", "$1,100": "guidance high"},
        ),
        (
            income("|2024|2023", "20|10", "Statement of profit or loss of the parent company")
            + income("|2024|2023", "90|80", "Consolidated income statement"),
            {"90": "", "80": "", "20": "parent", "10": "parent"},
        ),
        (
            income("|2024|2023", "88|78", "Underlying income statement")
            + income("|2024|2023", "90|80", "Consolidated income statement"),
            {"90": "", "80": "", "88": "adjusted", "78": "adjusted"},
        ),
        (
            income("|2024|~|~\n|Business performance|Re-measurements|Result", "88|2|90"),
            {"88": "before exceptional items", "2": "exceptional items", "90": ""},
        ),
        (income("|2024|~|~\n|North|South|Total", "88|2|90"), {"90": ""}),
        (
            income("|2024|2025|2026 (est.)\n|Act|Bud|", "90|95|99"),
            {"90": "", "95": "budget", "99": "forecast"},
        ),
        (
            income("|2024 (USD)|2024 (GBP)|2023 (GBP)", "127|100|90"),
            {"127": "convenience", "100": "", "90": ""},
        ),
    ],
    ids=range(19),
)
def test_whose_a_figure_is_and_on_what_basis(facts, text, wanted):
    assert basis_of(facts(text), "revenue") == wanted


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            income("|Jan|Feb|Mar|Total", "11|12|13|36", "Profit and loss\nJanuary - March 2024"),
            {
                "11": "M 2024-01-31 1",
                "12": "M 2024-02-29 1",
                "13": "M 2024-03-31 1",
                "36": "Q1 2024-03-31 3",
            },
        ),
        (
            income("|30 Sep 2024|30 Jun 2024|31 Mar 2024", "13|12|11"),
            {"13": "Q3 2024-09-30 3", "12": "Q2 2024-06-30 3", "11": "Q1 2024-03-31 3"},
        ),
        (
            income("|LTM June 30, 2024|Year ended December 31, 2023", "95|90"),
            {"95": "TTM 2024-06-30 12", "90": "FY 2023-12-31 12"},
        ),
        (
            income("|Period from 1 January 2023 to 30 June 2024|Year to 31 December 2022", "95|60"),
            {"95": "FY 2024-06-30 18", "60": "FY 2022-12-31 12"},
        ),
        (
            income("|Period ended 31 March 2025|Year ended 31 December 2023", "95|60"),
            {"95": "FY 2025-03-31 15", "60": "FY 2023-12-31 12"},
        ),
        (
            income("|Twelve months ended June 30, 2025|Year ended December 31, 2024", "95|90"),
            {"95": "TTM 2025-06-30 12", "90": "FY 2024-12-31 12"},
        ),
        (
            income("|March 2024|Jan - Mar 2024", "13|36"),
            {"13": "M 2024-03-31 1", "36": "Q1 2024-03-31 3"},
        ),
        (
            "date|totalRevenue|netIncome\n2024-09-30|13|3\n2024-06-30|12|2\n2024-03-31|11|1",
            {"13": "Q3 2024-09-30 3", "12": "Q2 2024-06-30 3", "11": "Q1 2024-03-31 3"},
        ),
    ],
    ids=range(8),
)
def test_periods_that_are_no_year_or_named_quarter(facts, text, wanted):
    revenues = [fact for fact in facts(text) if fact.concept == "revenue"]
    assert described(revenues, "fiscal_period", "period_end", "months") == wanted


@pytest.mark.parametrize(
    "note",
    [
        "Maturities of debt were as follows (in millions):\nYear|Amount\n2025|$11\n2026|12\n"
        "Thereafter|77",
        "Future lease payments\n(in millions)|2025|2026|Thereafter\nLeases|$11|$12|$77",
        "Commitments\n(in millions)|December 31, 2024\nDue in:|\nFiscal 2025|$11\n"
        "Fiscal 2026|12\nLater years|77",
    ],
    ids=range(3),
)
def test_a_year_in_a_ladder_is_when_an_amount_falls_due(facts, note):
    found = [(f.value, f.due_year, str(f.period_end), f.months) for f in facts(STATEMENTS + note)]
    day = "2024-12-31"
    assert found[-3:] == [(11e6, 2025, day, 0), (12e6, 2026, day, 0), (77e6, None, day, 0)]


@pytest.mark.parametrize(
    "note",
    [
        "Warranties\n(in millions)|2024\nBeginning balance|$31\nClaims paid|(4)\n"
        "Ending balance|$27",
        "Provisions\n$m|Legal\nAt 1 January 2024|31\nUtilised|(4)\nAt 31 December 2024|27",
        "Allowance\n(in millions)|2024\nBalance, January 1|$31\nWrite-offs|(4)\n"
        "Balance, December 31|$27",
        "Reserves\n(in millions)|December 31, 2023|Payments|December 31, 2024\n"
        "Severance|$31|$(4)|$27",
    ],
    ids=range(4),
)
def test_a_roll_forward(facts, note):
    found = [
        (f.value, f.roll_forward, str(f.period_end), f.months) for f in facts(STATEMENTS + note)
    ]
    assert found[-3:] == [
        (31e6, "opening", "2023-12-31", 0),
        (-4e6, "movement", "2024-12-31", 12),
        (27e6, "closing", "2024-12-31", 0),
    ]


def test_columns_under_three_levels_of_headings(facts):
    note = """Pensions (in millions)
        |Defined benefit|~|~|~
        |Domestic|~|Foreign|~
        |2024|2023|2024|2023
        Service cost|$11|$12|$13|$14"""
    assert list(described(facts(note), "column", "fiscal_year").values()) == [
        f"Defined benefit {part} {year}"
        for part in ("Domestic", "Foreign")
        for year in (2024, 2023)
    ]


@pytest.mark.parametrize(
    ("note", "wanted"),
    [
        (
            "Operations\n(dollars in millions)|2024\nFuel|$70\nAircraft in service|412\n"
            "Volume %|3.5\n"
            "Cards in force (thousands)|98\nPrice per gallon|$2.85\nAverage life|5.2 years",
            [(70e6, "USD"), (412, ""), (0.035, "percent"), (98e3, ""), (2.85, "USD"), (5.2, "")],
        ),
        (
            "Fleet\n(in millions)|Aircraft|Book value\nNarrow body|310|$900\nWide body|102|800",
            [(310, ""), (900e6, "USD"), (102, ""), (800e6, "USD")],
        ),
        (
            "Stock options\n|Options (in thousands)|Weighted average exercise price\n"
            "Granted|120|$31.50",
            [(120e3, "shares"), (31.5, "USD per share")],
        ),
        (
            "Other items\n|2024|2023\nRent|$5 million|$4 million\nFees (in thousands):||\n"
            "Audit|$700|$600",
            [(700e3, "USD"), (600e3, "USD")],
        ),
        (
            "Earnings\n|2024|2023\n|£000|£000\nProfit|900|800\n|Pence|Pence\nBasic|12.5|11.5",
            [(900e3, "GBP"), (800e3, "GBP"), (0.125, "GBP per share"), (0.115, "GBP per share")],
        ),
        ("Fees\n€|2024|2023\nAudit|700|600", [(700, "EUR"), (600, "EUR")]),
        (
            "Benefits\n(dollars in millions)|Pension|Health and life\nCost|$9|$8\nInterest|7|6",
            [(7e6, "USD"), (6e6, "USD")],
        ),
        (
            "Network\n(in thousands)|2024\nDaily volume (ADV):|\nBoxes|310\nLetters|102\n"
            "Revenue per package:|\nBoxes|$21.50",
            [(310e3, ""), (102e3, ""), (21.5, "USD")],
        ),
    ],
    ids=range(8),
)
def test_a_unit_and_a_scale_for_each_row_and_column(facts, note, wanted):
    assert [(f.value, f.unit) for f in facts(STATEMENTS + note)][-len(wanted) :] == wanted


@pytest.mark.parametrize(
    ("above", "title"),
    [
        ("Inventories\n(Expressed in U.S. dollars)", "Inventories"),
        ("Note 7. Inventories\nHarbor Tools Corporation 2024 Annual Report", "Inventories"),
        ("The following table presents our inventories (in millions):", "Inventories"),
        ("(Expressed in U.S. dollars)", ""),
    ],
)
def test_a_title_is_the_tables_own(facts, above, title):
    found = facts(f"{STATEMENTS}{above}\n|Raw|Finished\nTools|$7|$8\nParts|5|6")
    assert found[-1].title == title


@pytest.mark.parametrize("heading", ["Marine segment", "MARINE"])
def test_the_segment_whose_section_a_table_stands_in(facts, heading):
    notes = f"""Net sales by segment
        (in millions)|2024|2023
        Marine|$600|$500
        Garden|400|400
        Total|$1,000|$900

        {heading}
        Demand for outboard motors was strong in each of the last four quarters.
        (in millions)|Fiscal 2024|Fiscal 2023
        Operating income|$160|$110
        Backlog|75|70

        Liquidity
        (in millions)|December 31, 2024|December 31, 2023
        Unused credit lines|$33|$30"""
    found = described(facts(STATEMENTS + notes), "segment", "concept")
    assert [found[own] for own in ("$160", "75", "$33")] == [
        "Marine operating_income",
        "Marine",
        "",
    ]


def test_tables_side_by_side(facts):
    text = """Costs|2024|2023|Staff|2024|2023
        Rent|11|12|Engineers|21|22
        Fuel|13|14|Drivers|23|24
        Repairs|15|16|Clerks|25|26"""
    found = described(facts(text), "label", "fiscal_year")
    assert (found["14"], found["23"], len(found)) == ("Fuel 2023", "Drivers 2024", 12)


def test_a_years_items_and_subtotals_in_two_columns(facts):
    text = """Balance sheet
        |Note||2024||2023
        |||£||£
        Stocks|7|4,100||3,100|
        Cash at bank||2,200||1,200|
        Total current assets|||6,300||4,300
        Total assets|||6,300||4,300"""
    assert described(facts(text), "fiscal_year") == {
        **dict.fromkeys(("4,100", "2,200", "6,300"), "2024"),
        **dict.fromkeys(("3,100", "1,200", "4,300"), "2023"),
    }


def test_a_fact_points_to_its_cell(facts, tmp_path):
    found = facts(f"{STATEMENTS}Stores\nYear|Opened|Closed\n2023|31|4\n2024|27|6")
    passages = read_report(next(tmp_path.glob("a.*"))).passages
    assert [passages[f.passage].rows[f.row][f.cell].printed for f in found] == [
        fact.printed for fact in found
    ]
    assert len(found) == 16


@pytest.mark.parametrize("name", layouts.FORMATS)
def test_a_file_that_leaves_its_decimal_mark_open_gets_a_message(read, name):
    text = "Results\n|2024|2023\nRevenue|1.234|1.100\nProfit|210|190"
    with pytest.raises(InputError, match=r"1\.234 .*--decimal"):
        read(layouts.FORMATS[name](text), f"a.{name}")
    settled = read(layouts.FORMATS[name](f"{text}\nEPS|0.42|0.38"), f"a.{name}")
    assert next(settled.figures()).value == 1.234


def test_a_statements_column_without_a_period_is_reported(filing):
    rows = "".join(f"\n{name},9,8,7" for name in ("Revenue", "Cost of sales", "Tax", "Net income"))
    [warning] = filing(f"Income statement\n,,2024,2023{rows.replace('9', '900')}", "a.csv").warnings
    assert "no period was found over the column that begins with 900" in warning


@pytest.mark.parametrize("widths", [("", "", ""), (' width="60"', ' width="20"', ' width="20"')])
def test_html_with_a_table_for_each_row(figures, widths):
    def table(*cells):
        own = "".join(f"<td{width}>{cell}</td>" for cell, width in zip(cells, widths, strict=True))
        return f"<table><tr>{own}</tr></table>"

    noted = '<td width="50">Turnover</td><td width="10">3</td><td width="20">900</td>'
    page = table("", "2024", "2023") + f'<table><tr>{noted}<td width="20">800</td></tr></table>'
    found = figures(f"<p>Profit and loss account</p>{page}{table('Operating profit', 90, 80)}")
    assert (found["revenue", 2023, "FY"], found["operating_income", 2024, "FY"]) == (800, 90)


def test_a_ledgers_entries_are_dated_and_keep_their_accounts(filing):
    rows = (f"2024-{1 + n % 12:02}-15,4000 Sales,Invoice {n},{n}.5" for n in range(2_100))
    last = filing("\n".join(["Date,Account,Memo,Amount", *rows]), "a.csv").facts[-1]
    assert last.label == "2024-12-15 4000 Sales Invoice 2099"
    assert (last.value, str(last.period_end), last.place) == (2099.5, "2024-12-15", "row 2101")


def test_a_date_in_a_label_does_not_outweigh_its_columns(facts):
    text = """Balance sheets
        As at 31 December 2024
        |2024|2023
        Treasury stock, 2,967 shares at December 31, 2024|(31)|(21)
        Receivables, net of reserves at December 31, 2024 and 2023|32|22
        Total assets|90|80"""
    years = described(facts(text), "fiscal_year")
    assert [years[own] for own in ("(31)", "(21)", "32", "22")] == ["2024", "2023"] * 2


def test_a_note_over_all_columns_is_not_for_their_counts(facts):
    text = "Summary\n|2024|2023\n|£000|£000\nWages|900|800\nNumber of employees|31|29"
    assert [(f.value, f.unit) for f in facts(text)][1:3] == [(800e3, "GBP"), (31, "")]


def test_dates_that_a_spreadsheet_left_as_numbers(figures, cells):
    assert (
        figures("Item,45657,45291\nRevenue,90,80\nNet income,9,8", "a.csv")["revenue", 2023, "FY"]
        == 80
    )
    assert sorted(cells("Sales,45657\nCosts,45290").values()) == [45290, 45657]


def test_a_line_on_origination_makes_no_table_of_vintages(facts):
    note = "Tax\n(in millions)|2024|2023\nOrigination of temporary differences|$7|$6\nOther|2|1"
    assert [fact.fiscal_year for fact in facts(STATEMENTS + note)[-4:]] == [2024, 2023] * 2


def test_a_year_may_close_with_the_next_ones_opening_balance(facts):
    note = "Cost\n$m|Land\nAt 1 January 2023|31\nAdditions|4\nAt 1 January 2024|35"
    found = described(facts(STATEMENTS + note)[-3:], "period_start", "period_end")
    assert list(found.values()) == ["2022-12-31", "2023-01-01 2023-12-31", "2023-12-31"]


def test_a_table_of_contents_has_no_facts(facts):
    contents = "\n".join(f"Chapter {name}|{page}" for page, name in enumerate("ABCDEF", 2))
    assert len(facts(f"Contents\n|Page\n{contents}\n\n{STATEMENTS}")) == 12


def test_a_header_of_years_and_their_comparison(facts):
    text = (
        "Interest\n|||Increase\nYears Ended December 31,|2024|2023|2024 vs. 2023\nPaid|$91|$80|$11"
    )
    assert list(described(facts(text), "period_end").values())[:2] == ["2024-12-31", "2023-12-31"]


def test_a_price_or_a_term_among_whole_millions_is_not_in_millions(facts):
    note = """Selected sales data
    (in millions)
    |2024|2023
    Store sales|$700|$650
    Online sales|$300|$250
    Average ticket|$89.31|$90.07
    Remaining lease|6.49 years|7.12 years
    """
    values = {fact.printed.strip("$"): fact.value for fact in facts(STATEMENTS + note)}
    assert (values["700"], values["89.31"], values["6.49 years"]) == (700e6, 89.31, 6.49)


def test_a_rate_whose_sign_is_only_in_the_first_column(facts):
    note = """Selected financial data
    (in millions)
    |2024|2023|2022
    Store sales|$700|$650|$600
    Return on stores|14.0%|6.6|8.3
    Rent|70|65|61
    """
    values = described(facts(STATEMENTS + note), "value", "unit")
    assert (values["8.3"], values["61"]) == ("0.083 percent", "61000000.0 USD")


def test_amounts_under_a_row_of_rates_are_no_rates(facts):
    note = """Trade receivables
    (in millions)
    |Current|Overdue|In dispute
    Expected loss rate|2%|12%|95%
    Gross amount|4,743|960|295
    Expected loss|106|118|279
    """
    values = {fact.printed: fact.value for fact in facts(STATEMENTS + note)}
    assert (values["295"], values["279"]) == (295e6, 279e6)


def test_connections_among_dollars_are_counts(facts):
    note = """Consumer
    (dollars in millions)
    |2024|2023
    Service|$653|$642
    Connections ('000):||
    Fibre video connections|4,152|4,377
    """
    assert described(facts(STATEMENTS + note), "value", "unit")["4,152"] == "4152000.0"
