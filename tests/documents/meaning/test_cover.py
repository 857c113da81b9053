from datetime import date

import pytest

TABLE = """<p>Consolidated Statements of Income</p><table><tr><td></td><td>{}</td><td>{}</td></tr>
    <tr><td>Revenue</td><td>900</td><td>800</td></tr>
    <tr><td>Net income</td><td>90</td><td>80</td></tr></table>"""
CAPTION = "(Exact name of registrant as specified in its charter)"


@pytest.fixture
def covered(filing):
    def read(*lines, columns=("2024", "2023")):
        return filing("".join(f"<p>{line}</p>" for line in lines) + TABLE.format(*columns))

    return read


@pytest.mark.parametrize(
    "lines",
    [
        ("FORM 10-K", "Commission file number 1-8606 Harbor Tools, Inc.", CAPTION),
        ("FORM 10-K", f"Harbor Tools, Inc. {CAPTION}", "DOCUMENTS INCORPORATED BY REFERENCE"),
        (
            *("FORM 10-K", "Commission File No. 1-10299", CAPTION),
            "DOCUMENTS INCORPORATED BY REFERENCE",
            'The terms "Company" and "we" refer to Harbor Tools, Inc. and its subsidiaries.',
        ),
        (
            "Annual report",
            "We have audited the financial statements of Harbor Tools, Inc. for the year.",
        ),
        ("NEWS", "BOSTON -- Harbor Tools, Inc. (NYSE: HTI) today reported its results."),
    ],
)
def test_the_company(covered, lines):
    assert covered(*lines).company == "Harbor Tools, Inc."


def test_a_name_with_no_legal_form(covered):
    assert covered("HARBOR INCOME FUND V", CAPTION).company == "HARBOR INCOME FUND V"


def test_no_company_is_made_up(covered):
    assert covered("DOCUMENTS INCORPORATED BY REFERENCE", "The Company sells tools.").names == ()


@pytest.mark.parametrize(
    "change",
    [
        "Harbor Tools Holdings, Inc. (formerly Quay Hardware Corp.) makes tools.",
        "We changed our name from Quay Hardware Corp. to Harbor Tools Holdings, Inc. last year.",
        "Last year Quay Hardware Corp. changed its name to Harbor Tools Holdings, Inc.",
    ],
)
def test_all_of_a_companys_names(covered, change):
    read = covered(
        *("Harbor Tools Holdings, Inc.", CAPTION, "Common Stock HTH New York Stock Exchange"),
        'Harbor Tools Holdings, Inc. ("HarborCo" or the "Company") bought Rival Group (formerly '
        "Old Rival Ltd).",
        change,
    )
    assert set(read.names) == {
        *("Harbor Tools Holdings, Inc.", "Harbor Tools Holdings", "Harbor Tools", "HarborCo"),
        *("Quay Hardware Corp.", "Quay Hardware", "HTH"),
    }


@pytest.mark.parametrize(
    "headline",
    [
        "Harbor Tools Reports Second Quarter Fiscal 2025 Results",
        "Harbor Tools Announces Q2 FY25 Earnings and Raises Third Quarter Guidance",
        "Harbor Tools reports fiscal 2025 second-quarter results",
    ],
)
def test_a_releases_headline_says_which_quarter_it_is(covered, headline):
    columns = [f"Three months ended July 31, {year}" for year in (2024, 2023)]
    read = covered(headline, columns=columns)
    assert (read.fiscal_year, read.fiscal_period) == (2025, "Q2")
    assert {(f.fiscal_year, f.fiscal_period) for f in read.facts} == {(2025, "Q2"), (2024, "Q2")}


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ('References to "fiscal 2024" mean the 52 weeks ended February 1, 2025.', 2024),
        ("We refer to the year ended February 1, 2025 as fiscal 2024.", 2024),
        ('This report covers the 52-week period ended February 1, 2025 ("2024").', 2024),
        ("Fiscal 2024 and 2023 consisted of the years ended February 1, 2025 and 2024.", 2024),
        ("FY25 is the financial year ended 1 February 2025. We opened in fiscal 2024.", 2025),
    ],
)
def test_a_sentence_settles_what_a_year_is_called(covered, sentence, name):
    columns = ("Year ended February 1, 2025", "Year ended February 3, 2024")
    read = covered(sentence, columns=columns)
    assert (read.period_end, read.fiscal_year) == (date(2025, 2, 1), name)
    assert not read.calendar.is_name_guessed


@pytest.mark.parametrize(
    ("line", "currency"),
    [
        ("The financial statements are presented in Australian dollars.", "AUD"),
        ("ABN 25 124 908 363", "AUD"),
        ("The Group's presentation currency is New Zealand dollars.", "NZD"),
        ("Some of our sales are in Canadian dollars.", "USD"),
    ],
)
def test_which_dollar(covered, line, currency):
    read = covered(*["Annual report"] * 5, line, "Rent was $5 million.")
    assert {fact.unit for fact in read.facts if fact.label == "Rent"} == {currency}
