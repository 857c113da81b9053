"""Lines whose concept turns on their wording or their place. Each is read in every format."""

import pytest

BANKS = {
    "fees that are called revenue": """Millbrook Bancorp, Inc.
        Consolidated Statements of Income
        (in thousands)|2024|2023
        Total interest and dividend income|2,100|1,850
        Total interest expense|800|600
        Net interest income|1,300|1,250
        Provision for loan losses|60|50
        Card revenue|130|110
        Gain on sales of loans|120|120
        Total non-interest income|250|230
        Total non-interest expense|930|890
        Income before income taxes|560|540
        Income taxes|110|105
        Net income|450|435""",
    "fees that come first": """Statements of Income
        (in thousands)|2024|2023
        Investment banking revenue|130|110
        Asset management fees|120|120
        Noninterest revenue|250|230
        Interest income|2,100|1,850
        Interest expense|800|600
        Net interest income|1,300|1,250
        Total net revenue|1,550|1,480
        Total noninterest expense|990|940
        Income before income tax expense|560|540
        Income tax expense|110|105
        Net income|450|435""",
    "total operating income": """Consolidated income statement
        £'000|2024|2023
        Interest and similar income|2,100|1,850
        Interest expense and similar charges|(800)|(600)
        Net interest income|1,300|1,250
        Net fee and commission income|200|190
        Other operating income|50|40
        Total operating income|1,550|1,480
        Operating expenses|(930)|(890)
        Impairment losses on loans and advances|(60)|(50)
        Profit before tax|560|540
        Taxation|(110)|(105)
        Profit for the year|450|435""",
}
BOOKS = {
    "total income": """Profit and Loss
        |2024|2023
        Income||
        4000 Sales|1,126|1,000
        4100 Services|2,874|2,500
        Total for Income|4,000|3,500
        Cost of Goods Sold||
        5000 Materials|1,400|1,300
        Total for Cost of Goods Sold|1,400|1,300
        Gross Profit|2,600|2,200
        Expenses||
        6000 Payroll|1,710|1,600
        6100 Rent|240|230
        Total for Expenses|1,950|1,830
        Net Ordinary Income|650|370
        Net Income|650|370""",
    "trading income": """Profit and Loss
        Account|2024|2023
        Trading Income||
        Sales|3,700|3,300
        Other Revenue|300|200
        Total Trading Income|4,000|3,500
        Cost of Sales||
        Purchases|1,400|1,300
        Total Cost of Sales|1,400|1,300
        Gross Profit|2,600|2,200
        Operating Expenses||
        Sales commissions|240|230
        Wages|1,710|1,600
        Total Operating Expenses|1,950|1,830
        Net Profit|650|370""",
    "other income beside revenue": """Statement of Profit and Loss
        |2024|2023
        Revenue from operations|4,000|3,500
        Other income|130|90
        Total income|4,130|3,590
        Cost of sales|1,400|1,300
        Other expenses|1,880|1,790
        Profit before tax|850|500
        Tax expense|200|130
        Profit for the year|650|370""",
}
BRITISH = {
    "totals with labels": """Balance sheet as at 31 March 2024
        |2024|2023
        Fixed assets|310|290
        Current assets|260|230
        Creditors: amounts falling due within one year|(180)|(170)
        Net current assets|80|60
        Total assets less current liabilities|390|350
        Creditors: amounts falling due after more than one year|(120)|(140)
        Net assets|270|210
        Profit and loss account|269|209
        Shareholders' funds|270|210""",
    "totals without": """Statement of financial position
        |2024|2023
        Fixed assets||
        Intangible assets|17|23
        Tangible assets|293|267
        |310|290
        Current assets||
        Debtors|197|178
        Cash at bank and in hand|63|52
        |260|230
        Creditors due within one year|180|170
        Net current assets|80|60
        Provisions for liabilities|120|140
        Net assets|270|210
        Capital and reserves||
        Called up share capital|1|1
        Profit and loss reserves|269|209
        Total equity|270|210""",
    "IFRS": """Consolidated balance sheet
        |2024|2023
        Total non-current assets|310|290
        Cash and bank balances|63|52
        Total current assets|260|230
        Total current liabilities|(180)|(170)
        Total non-current liabilities|(120)|(140)
        Net assets|270|210
        Share capital|1|1
        Retained profits|269|209
        Total equity|270|210""",
}
INCOME = """Statement of profit or loss and other comprehensive income
    |2024|2023
    Revenue|4,730|3,190
    Other expenses|(5,580)|(3,610)
    {}|(850)|(420)
    {}|140|70
    {}|(710)|(350)
    Foreign currency translation|26|(4)
    Total comprehensive loss for the year attributable to the owners of Coolabah|(684)|(354)"""


def of_2024(read):
    """Every value that each concept has, so that a second one would show."""
    found = {}
    for fact in read.facts:
        if fact.concept and fact.fiscal_year == 2024 and fact.is_default_basis and not fact.segment:
            found.setdefault(fact.concept, set()).add(fact.value / fact.scale)
    return found


@pytest.mark.parametrize("wording", BANKS)
def test_a_banks_revenue_is_its_net_interest_and_other_income(laid_out, wording):
    found = of_2024(laid_out(BANKS[wording]))
    assert (found["revenue"], found["net_income"]) == ({1550}, {450})
    assert "operating_income" not in found


@pytest.mark.parametrize("wording", BOOKS)
def test_revenue_in_a_companys_own_books(laid_out, wording):
    found = of_2024(laid_out(BOOKS[wording]))
    wanted = {"revenue": {4000}, "cost_of_revenue": {1400}, "net_income": {650}}
    assert {name: found.get(name) for name in wanted} == wanted
    assert found.get("operating_expenses", {1950}) == {1950}


@pytest.mark.parametrize("wording", BRITISH)
def test_a_balance_sheet_that_ends_in_net_assets(laid_out, wording):
    read = laid_out(BRITISH[wording])
    found = of_2024(read)
    wanted = {"total_assets": {570}, "current_liabilities": {180}, "equity": {270}}
    wanted |= {"total_liabilities": {300}, "retained_earnings": {269}, "net_income": None}
    assert {name: found.get(name) for name in wanted} == wanted
    assert {fact.concept for fact in read.facts if fact.derivation} == {
        "total_assets",
        "total_liabilities",
    }
    assert not read.warnings


def test_a_derived_total_names_its_lines(laid_out):
    [revenue, _] = (
        f for f in laid_out(BANKS["fees that are called revenue"]).facts if f.derivation
    )
    assert revenue.derivation == "Net interest income (1,300) + Total non-interest income (250)"


def test_no_total_is_derived_across_a_line_that_it_would_swallow(laid_out):
    sheet = """Balance Sheets
        |2024|2023
        Cash and cash equivalents|100|90
        Total assets|900|800
        Accounts payable|300|250
        Redeemable noncontrolling interests|50|40
        Total stockholders' equity|550|510"""
    assert "total_liabilities" not in of_2024(laid_out(sheet))


@pytest.mark.parametrize(
    "labels",
    [
        (
            "Loss before income tax benefit",
            "Income tax benefit",
            "Loss after income tax for the year attributable to the owners of Coolabah",
        ),
        ("Deficit before taxation", "Tax credit", "Deficit for the financial year"),
        ("Result of the year's trading", "Taxation", "Amount withdrawn from funds"),
    ],
)
def test_the_profit_is_what_is_left_after_tax(laid_out, labels):
    found = of_2024(laid_out(INCOME.format(*labels)))
    wanted = {"net_income": {-710}, "pretax_income": {-850}, "income_tax": {-140}}
    assert {name: found.get(name) for name in wanted} == wanted


@pytest.mark.parametrize(
    "lines",
    [
        "Rental income|5,210|4,900\nProperty operating expenses|1,410|1,300",
        "Insurance revenue|5,210|4,900\nInsurance service expense|(1,410)|(1,300)",
    ],
)
def test_an_only_income_is_the_revenue(laid_out, lines):
    rest = "Profit before tax|3,800|3,600\nProfit for the year|3,000|2,900"
    assert of_2024(laid_out(f"Income statement\n|2024|2023\n{lines}\n{rest}"))["revenue"] == {5210}


def test_sections_of_one_line_and_net_current_liabilities(laid_out):
    sheet = """Balance sheet
        |2024|2023
        Fixed assets||
        Tangible assets|410|400
        Current assets||
        Cash at bank|100|90
        Creditors: amounts falling due within one year|180|150
        Net current liabilities|80|60
        Shareholders' funds|330|340"""
    read = laid_out(sheet)
    assert (of_2024(read)["total_assets"], read.warnings) == ({510}, ())


def test_the_profit_below_discontinued_operations_is_the_whole(laid_out):
    income = """Income statement
        |2024|2023
        Revenue|8,200|8,000
        Profit for the year from continuing operations|2,300|2,100
        Discontinued operations||
        Loss for the year from discontinued operations|(300)|(50)
        Profit for the year|2,000|2,050"""
    assert of_2024(laid_out(income))["net_income"] == {2000}


def test_equipment_at_cost_is_not_the_net_amount(laid_out):
    sheet = """Balance Sheets
        |2024|2023
        Total current assets|100|90
        Property, plant and equipment|2,657|2,528
        Less accumulated depreciation|1,738|1,635
        Property, plant and equipment, net|919|893
        Total assets|1,019|983"""
    found = of_2024(laid_out(sheet))
    assert (found["ppe"], found["ppe_gross"]) == ({919}, {2657})


def test_a_notes_total_is_what_its_title_names(laid_out):
    note = """Staff costs
        |2024|2023
        Wages and salaries|16,361|15,000
        Social security|3,205|3,100
        |19,566|18,100"""
    assert of_2024(laid_out(note)) == {"personnel_expense": {19566}}


def test_a_line_of_a_note_needs_the_concepts_own_name(filing):
    heading = "\n\n||2024|2023|\n|-|-|-|\n"
    report = (
        f"Statements of Income{heading}|Revenue|900|800|\n|Net income|90|80|\n\n"
        f"Other information{heading}|Corporate|64|60|\n|Property|19|17|\n"
        "|Total net of tax|9|8|\n|Advertising expense|31|30|"
    )
    assert of_2024(filing(report, "a.md")).keys() == {"revenue", "net_income", "advertising"}


def test_a_heading_for_both_kinds_does_not_make_a_line_both(laid_out):
    income = """Statements of Income
        |2024|2023
        Revenue|900|800
        Net income|90|80
        Net income per common share - basic and diluted||
        Basic|2.64|1.94
        Diluted|2.58|1.92"""
    assert of_2024(laid_out(income))["eps_basic"] == {2.64}


def test_the_years_profit_among_the_reserves_is_no_flow(laid_out):
    sheet = """Balance Sheet
        |Dec 31, 2024|Dec 31, 2023
        Total Bank Accounts|500|400
        Total Assets|900|800
        Total Liabilities|300|250
        Retained Earnings|550|500
        Net Income|50|50
        Total Equity|600|550"""
    found = of_2024(laid_out(sheet))
    assert (found["cash"], found.get("net_income")) == ({500}, None)


def test_one_of_several_costs_is_not_the_cost_of_sales(laid_out):
    income = """Statements of Income
        |2024|2023
        Total revenues|1,000|900
        Cost of services|310|300
        Cost of wireless equipment|230|220
        Operating income|460|380
        Net income|400|300"""
    assert not of_2024(laid_out(income)).keys() & {"cost_of_revenue", "gross_profit"}


@pytest.mark.parametrize(
    "lines",
    [
        "Net loss per share, basic and diluted|(0.79)|(1.15)",
        "Loss per share:||\nBasic and diluted|(0.79)|(1.15)",
        "Basic and diluted net loss per common share|$(0.79)|$(1.15)",
    ],
)
def test_basic_and_diluted_is_both(laid_out, lines):
    found = of_2024(
        laid_out(
            f"Statements of Operations\n|2024|2023\nRevenue|914|802\nNet loss|(79)|(110)\n{lines}"
        )
    )
    assert (found["eps_basic"], found["eps_diluted"]) == ({-0.79}, {-0.79})


@pytest.mark.parametrize(
    ("lines", "wanted"),
    [
        (
            "Diluted earnings per share:||\nClass A common stock|4.29|3.74\n"
            "Class B common stock|3.90|3.40",
            {("A", "statutory"): 4.29, ("B", "statutory"): 3.9},
        ),
        (
            "Diluted EPS - Class A|4.29|3.74\nDiluted EPS - Class B|3.90|3.40",
            {("A", "statutory"): 4.29, ("B", "statutory"): 3.9},
        ),
        (
            "Diluted earnings per share:||\nContinuing operations|3.20|2.55\nNet income|2.00|2.40",
            {("", "continuing operations"): 3.2, ("", "statutory"): 2.0},
        ),
        (
            "Earnings per share of common stock||\nAssuming dilution||\n"
            "Continuing operations|3.20|2.55\nTotal|2.00|2.40",
            {("", "continuing operations"): 3.2, ("", "statutory"): 2.0},
        ),
        (
            "Earnings per share from continuing operations||\nDiluted|3.20|2.55\n"
            "Earnings per share||\nDiluted|2.00|2.40",
            {("", "continuing operations"): 3.2, ("", "statutory"): 2.0},
        ),
    ],
)
def test_earnings_per_share_of_each_class_and_of_continuing_operations(laid_out, lines, wanted):
    top = "Statements of Income\n|2024|2023\nRevenues|1,820|1,700\nNet income|250|220"
    facts = laid_out(f"{top}\n{lines}").facts
    assert wanted == {
        (fact.share_class, fact.basis): fact.value
        for fact in facts
        if (fact.concept, fact.fiscal_year) == ("eps_diluted", 2024)
    }


@pytest.mark.parametrize(
    ("lines", "marked"),
    [
        ("Revenue|700|650\nGross profit|900|300\nNet income|90|80", {700, 900}),
        ("Sales|700|650\nCost of sales|400|350\nGross profit|900|300", {700, 400, 900}),
        (
            "Revenue|700|650\nProfit before tax|120|100\nTax|(30)|(20)\nNet profit|60|80",
            {120, 30, 60},
        ),
        (
            "Cash|117|93\nInventories|241|226\nPrepaid rent|35|31\nTotal current assets|493|350\n"
            "Total assets|900|800",
            {117, 241, 35, 493},
        ),
    ],
)
def test_the_figures_of_a_subtotal_that_fails_are_marked(laid_out, lines, marked):
    read = laid_out(f"|2024|2023\n{lines}")
    [warning] = read.warnings
    assert {fact.value for fact in read.facts if fact.failed_check == warning} == marked
