"""Invented statements, in the wordings and layouts that filings use."""

import io
from datetime import date

import pytest
from reportlab.pdfgen.canvas import Canvas


def html(*tables):
    """Each table is its titles, then lines of cells between bars."""
    pieces = []
    for text in tables:
        lines = [line.strip() for line in text.strip().split("\n")]
        first = next(place for place, line in enumerate(lines) if "|" in line)
        rows = (f"<tr><td>{line.replace('|', '</td><td>')}</td></tr>" for line in lines[first:])
        pieces += [*(f"<p>{line}</p>" for line in lines[:first]), "<table>", *rows, "</table>"]
    return "".join(pieces)


def pdf(*tables):
    canvas = Canvas(file := io.BytesIO())
    for text in tables:
        canvas.setFont("Helvetica", 8)
        for number, line in enumerate(text.strip().split("\n")):
            label, *cells = line.strip().split("|")
            canvas.drawString(30, 800 - 11 * number, label)
            for column, cell in enumerate(cells):
                canvas.drawRightString(410 + 75 * column, 800 - 11 * number, cell)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


@pytest.fixture(params=[html, pdf])
def latest(request, figures):
    def read(*tables):
        found = figures(request.param(*tables), f"a.{request.param.__name__}")
        return {concept: value for (concept, year, _), value in found.items() if year == 2024}

    return read


INCOME = """Harbor Tools Corporation
    CONSOLIDATED STATEMENTS OF EARN INGS
    (dollars in millions, except per share amounts)
    Years Ended June 30,|2024|2023
    Operating Revenues
    Service revenues and other|$ 700|$ 650
    Equipment revenues|300|250
    Total Operating Revenues|1,000|900
    Cost of services and equipment sold|(600)|(560)
    Selling, technical and administrative expenses|(150)|(140)
    Operating profit|250|200
    Income from continuing operations before income taxes and equity in results|240|190
    (Provision for) benefit from U.S. and foreign income taxes|(60)|10
    Net income|180|200
    Net (income) loss attributable to non-controlling interests|(5)|2
    Net income attributable to HTC|$ 175|$ 202
    Basic earnings per common share:
    Income from continuing operations|$ 1.70|$ 2.00
    Net income attributable to HTC|$ 1.75|$ 2.02
    Weighted-average shares outstanding|100|100
    Diluted earnings per common share:
    Income from continuing operations|$ 1.62|$ 1.90
    Income from discontinued operations|0.05|0.02
    Net income attributable to HTC|$ 1.67|$ 1.92
    Weighted-average shares outstanding|105|105"""
BALANCE = """Harbor Tools Corporation
    Consolidated Balance Sheets
    (in millions)
    At June 30,|2024|2023
    Current assets:
    Cash and temporary cash items|$ 50|$ 40
    Customer receivables, less allowance of $3 and $2|120|100
    Inventories, at lower of cost or market|130|110
    |300|250
    Land, buildings and equipment, net|650|600
    Receivables|50|50
    |$ 1,000|$ 900
    Current liabilities:
    Accounts payable|$ 170|$ 160
    Operating lease liabilities|30|20
    Total current liabilities|200|180
    Operating lease liabilities|300|270
    Common stock, $1 par value per share (shares issued:
    2024 - 100; 2023 - 100)|100|100
    Retained earnings|380|335
    Total HTC common shareowners' equity|480|435
    Noncontrolling interests|20|15
    Total equity|500|450
    Total liabilities, redeemable interests and equity|$ 1,000|$ 900"""
CASH_FLOW = """Consolidated Statements of Cash Flows
    (in millions)
    Years Ended June 30,|2024|2023
    From operating activities:
    Net income|$ 180|$ 200
    Inventories|(20)|5
    Net cash provided by continuing operating activities|230|250
    Net cash used in operating activities of discontinued operations|(10)|(5)
    Net cash flows provided by/(used for) operating activities|220|245
    From investing activities:
    Proceeds from sale of property and equipment|4|3
    Capital expenditures (including capitalized software)|(90)|(80)
    Net cash used in investing activities|(86)|(77)
    From financing activities:
    Dividends paid to noncontrolling interests|(1)|(1)
    Dividends paid on HTC common stock|(40)|(35)
    Net cash used in financing activities|(41)|(36)"""


def test_an_income_statement(latest):
    wanted = {"revenue": 1000e6, "cost_of_revenue": 600e6, "sga": 150e6, "income_tax": 60e6}
    wanted |= {"net_income": 175e6, "noncontrolling_income": 5e6, "pretax_income": 240e6}
    wanted |= {"eps_basic": 1.75, "eps_diluted": 1.67, "shares_diluted": 105e6}
    found = latest(INCOME)
    assert {name: found.get(name) for name in wanted} == wanted


def test_a_balance_sheet(latest):
    wanted = {"cash": 50e6, "receivables": 120e6, "inventory": 130e6, "ppe": 650e6}
    wanted |= {"current_assets": 300e6, "total_assets": 1000e6, "retained_earnings": 380e6}
    wanted |= {"current_lease_liabilities": 30e6, "long_term_lease_liabilities": 300e6}
    wanted |= {"equity": 480e6, "total_equity": 500e6}
    found = latest(BALANCE)
    assert {name: found.get(name) for name in wanted} == wanted


def test_the_statements_outrank_a_summary_and_each_other(latest):
    summary = """Selected data of our largest division
        (in millions)|2024|2023
        Net sales|400|380
        Operating income|90|80
        Net income|70|60"""
    wanted = {"revenue": 1000e6, "net_income": 175e6, "inventory": 130e6}
    wanted |= {"operating_cash_flow": 220e6, "capex": 90e6, "dividends_paid": 40e6}
    found = latest(summary, INCOME, BALANCE, CASH_FLOW)
    assert {name: found.get(name) for name in wanted} == wanted


def test_a_loss_is_negative_and_a_tax_benefit_too(figures):
    found = figures(html(INCOME))
    assert found["income_tax", 2023, "FY"] == -10e6
    losses = "Statements of Operations\n|2024|2023\nRevenue|90|80\nNet loss|7|9"
    assert figures(html(losses))["net_income", 2024, "FY"] == -7


def test_a_subtotal_that_does_not_add_up_is_reported(filing):
    assert not filing(html(BALANCE)).warnings
    [warning] = filing(html(BALANCE.replace("|480|", "|840|"))).warnings
    assert "total_equity = equity + noncontrolling_interest does not hold" in warning


@pytest.mark.parametrize(
    "note",
    [
        "Revenue by segment\n(in millions)|2024|2023\nTools|600|500\nParts|400|400",
        "Segments\n(in millions)|Tools|Parts|Total\nRevenue\n2024|600|400|1,000\n2023|500|400|900",
        "Segments\n(in millions)|Tools|Parts|Total\n2024\nRevenue|600|400|1,000",
    ],
)
def test_segments(filing, note):
    facts = filing(html(INCOME, BALANCE, note)).facts
    revenues = [f for f in facts if (f.concept, f.fiscal_year) == ("revenue", 2024)]
    assert {f.segment: f.value for f in revenues if f.segment and not f.statement} == {
        "Tools": 600e6,
        "Parts": 400e6,
    }


def test_a_percent_sign_holds_for_the_rest_of_its_section(filing):
    table = "(in millions)|2024\nSales\nTools|$600\nMargin\nTools|5.2%\nParts|7.4\nCosts\nRent|3.5"
    assert [(f.value, f.unit) for f in filing(html(table)).facts[1:]] == [
        (0.052, "percent"),
        (0.074, "percent"),
        (3_500_000, "USD"),
    ]


def test_a_period_that_is_cut_short_by_a_merger(filing):
    table = """Statements of Operations
        |Nine Months Ended September 30, 2023|Nine Months Ended September 30, 2023
        |Predecessor January 1 to July 21|Successor July 22 to September 30
        Revenue|$ 70|$ 20
        Net income|7|2"""
    assert [(f.period_start, f.period_end) for f in filing(html(table)).facts[:2]] == [
        (date(2023, 1, 1), date(2023, 7, 21)),
        (date(2023, 7, 22), date(2023, 9, 30)),
    ]


def test_figures_in_sentences(figures):
    text = (
        "Advertising expense was $5.1 billion in 2024 and $4.9 billion in 2023. "
        "Research and development costs are expensed as incurred "
        "and were $30 million, $25 million and $20 million in "
        "2024, 2023 and 2022, respectively."
    )
    assert {(name, year): value for (name, year, _), value in figures(text, "a.txt").items()} == {
        ("advertising", 2024): 5.1e9,
        ("advertising", 2023): 4.9e9,
        ("research_and_development", 2024): 30e6,
        ("research_and_development", 2023): 25e6,
        ("research_and_development", 2022): 20e6,
    }


def test_page_footers_are_no_tables_and_number_the_pages(filing):
    footer = "<table><tr><td>Harbor Tools 2024 Form 10-K</td><td>{}</td></tr></table>"
    pages = ["<p>One.</p><p>Two.</p>", html(INCOME), html(BALANCE), html(CASH_FLOW)]
    facts = filing("".join(page + footer.format(n) for n, page in enumerate(pages, 41))).facts
    assert {fact.place for fact in facts} == {"page 42", "page 43", "page 44"}
    assert not [fact for fact in facts if "10-K" in fact.label]


TYPED = """<DOCUMENT>
<TYPE>10-K
<TEXT>
                        CONSOLIDATED STATEMENTS OF INCOME
                                 (In thousands)
<TABLE>
<CAPTION>
                                            Year Ended December 31,
                                           -------------------------
                                              1998           1997
                                           ----------     ----------
<S>                                        <C>            <C>
Net sales..............................    $  120,500     $  101,200
Cost of sales..........................        80,100         70,300
                                           ----------     ----------
Net income (loss)......................    $    9,400     $   (1,100)
                                           ==========     ==========
</TABLE>
</TEXT>
</DOCUMENT>"""


@pytest.mark.parametrize("name", ["a.txt", "a.html"])
def test_the_typed_tables_of_old_filings(figures, name):
    found = figures(TYPED, name)
    assert found["revenue", 1998, "FY"] == 120_500_000
    assert found["net_income", 1997, "FY"] == -1_100_000


def test_ifrs_tags(filing):
    def row(label, name, text, context="year", more=""):
        return (
            f'<tr><td>{label}</td><td><ix:nonFraction name="{name}" contextRef="{context}" '
            f'unitRef="eur" scale="3" format="ixt:num-comma-decimal" {more}>{text}'
            "</ix:nonFraction></td></tr>"
        )

    year = "<xbrli:startDate>2024-01-01</xbrli:startDate><xbrli:endDate>2024-12-31</xbrli:endDate>"
    member = "<xbrldi:explicitMember>own:NordicsMember</xbrldi:explicitMember>"
    minus = 'sign="-"'
    page = f"""<html><ix:header><ix:resources>
        <xbrli:context id="year">{year}</xbrli:context>
        <xbrli:context id="part">{year}<xbrli:scenario>{member}</xbrli:scenario></xbrli:context>
        <xbrli:unit id="eur"><xbrli:measure>iso4217:EUR</xbrli:measure></xbrli:unit>
        </ix:resources></ix:header><p>Consolidated statement of profit or loss</p>
        <table><tr><td></td><td>2024</td></tr>
        {row("Umsatzerlöse", "ifrs-full:Revenue", "1.284,6")}
        {row("Norden", "ifrs-full:Revenue", "300,0", "part")}
        {row("Operating profit", "own:OperatingResult", "20,0")}
        {row("Net loss", "ifrs-full:ProfitLossAttributableToOwnersOfParent", "12,5", more=minus)}
        </table></html>"""
    assert [(f.concept, f.segment, f.value, f.unit) for f in filing(page).facts] == [
        ("revenue", None, 1_284_600, "EUR"),
        ("revenue", "Nordics", 300_000, "EUR"),
        ("operating_income", None, 20_000, "EUR"),
        ("net_income", None, -12_500, "EUR"),
    ]


def test_a_running_head_is_no_title(filing):
    pages = [f"Harbor Tools\nFinancial review\n|2024|2023\nStore {n}|{n}0|5" for n in "123456789"]
    pages[0] = pages[0].replace("|2024", "Sales by store\n|2024")
    facts = filing(pdf(*pages), "a.pdf").facts
    assert {(fact.title, fact.section) for fact in facts} == {("Sales by store", "")}


def test_the_layout_of_a_british_report(latest):
    income = """Group income statement
        for the 52 weeks ended 24 February 2024
        ||2024|2023
        |Notes|£m|£m
        Revenue|2|6,800|6,500
        Profit/(loss) before tax||230|90
        Taxation|6|(50)|(20)
        Profit/(loss) for the year||180|70
        Attributable to:
        Owners of the parent||176|71
        Non-controlling interests||4|(1)
        Earnings/(losses) per share
        Diluted|9|16.50p|9.80p"""
    balance = """Group balance sheet
        ||2024|2023
        |Notes|£m|£m
        Non-current assets
        Property, plant and equipment|11|1,700|1,600
        Trade and other receivables|17|30|70
        ||1,730|1,670
        Current assets
        Trade and other receivables|17|130|120
        Cash and cash equivalents|18|230|240
        ||360|360
        Current liabilities
        Trade and other payables|19|(900)|(900)
        Borrowings|20|(150)|(170)
        ||(1,050)|(1,070)
        Net assets||1,040|960
        Equity attributable to owners of the parent||1,046|971
        Non-controlling interests||(6)|(11)
        Total equity||1,040|960"""
    wanted = {"net_income": 176e6, "noncontrolling_income": 4e6, "eps_diluted": 0.165}
    wanted |= {"receivables": 130e6, "short_term_debt": 150e6, "current_liabilities": 1050e6}
    wanted |= {"equity": 1046e6, "total_equity": 1040e6, "income_tax": 50e6}
    found = latest(income, balance)
    assert {name: found.get(name) for name in wanted} == wanted


def test_pages_without_numbers_do_not_take_a_later_one(filing):
    text = "<p>One.</p><p>Two.</p>"
    numbered = "".join(f"{text}<p>Page {n}</p>" for n in (2, 3, 4))
    assert filing(html(INCOME) + text * 30 + numbered).facts[0].place == "table 1"


def test_a_subtotal_with_no_label_is_not_the_total(filing):
    rows = "ASSETS\nCash,10,9\nReceivables,20,19\n,30,28\nGoodwill,5,5\nTotal Assets,35,33"
    facts = filing(f"Balance Sheet\n,2025,2024\n{rows}\nTotal liabilities,20,20", "a.csv").facts
    assert [fact.value for fact in facts if fact.concept == "total_assets"] == [35, 33]
