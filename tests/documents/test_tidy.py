import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.core.errors import InputError
from finreason.core.units import NO_UNIT
from finreason.documents.blocks import Grid, Row
from finreason.documents.tables.tidy import tidy

BODY = "Net sales,1452.5,1320\nOther income,-1021,\nMargin,12.5%,-3%\n"


@pytest.mark.parametrize(
    "text",
    [
        f",2025,2024\n{BODY}",
        f"2025,2024\n{BODY}",
        f"Account,2025,2024\n{BODY}",
        f"Index,2025,2024\n{BODY}",
        "Code,Account,2025,2024\n40,Net sales,1452.5,1320\n41,Other income,-1021,\n"
        "9,Margin,12.5%,-3%",
        "ID,Item,2025,2024\nAB-1,Net sales,1452.5,1320\nAB-2,Other income,-1021,\n"
        "C,Margin,12.5%,-3%",
        f"Prepared on:,2026-03-01\nItem,2025,2024\n{BODY}",
        f",2025 £m,2024 £m\n{BODY}",
        ",2025,2024\nNet,1452.5,1320\nsales\nOther\n,-1021,\nincome\nMargin,12.5%,-3%",
        f"Acme, Inc.\nResults,,\n,,\n\nItem,2025,2024\n,,\n{BODY}\nSource: audited, final.",
        f",2025 (1),2024*\n,$'000,$'000\n{BODY}",
        ',2025,2024\nNet sales¹,"$ 1,452.5 (a)","1,320²"\nOther income (2),"(1,021)",—\n'
        "Margin[3],12.5 %,(3)%",
        ",2025,2024\nNet sales,1\u202f452.5,1'320\nOther income,\u22121021,n/a\nMargin,12.5%,(3%)",
        ",2025,2024\nNet sales,1.4525E+03,+1320\nOther income,1021-,#DIV/0!\nMargin,12.5%,\u20133%",
        ',2025,,,2024,,\nNet sales,$,"1,452.5",,$,"1,320",\nOther income,,"(1,021",),,-,\n'
        "Margin,,12.5,%,,(3,)%",
        ";2025;2024\nNet sales;1.452,5 €;1.320 €\nOther income;-1.021;-\nMargin;12,5%;-3%",
        ",Note,2025,2024\nNet sales,4,1452.5,1320\nOther income,7,-1021,\nMargin,,12.5%,-3%",
        ",Item,2025,2024\n0,Net sales,1452.5,1320\n1,Other income,-1021,\n2,Margin,12.5%,-3%",
        "2025,2024,Item\n1452.5,1320,Net sales\n-1021,,Other income\n12.5%,-3%,Margin",
        ",2025,2024\nNet sales,1452.5,1320\n,2025,2024\nOther income,-1021,\nMargin,12.5%,-3%",
        ",2025,2024\nNet,,\nsales,1452.5,1320\nMore:,,\nOther income,-1021,\nMargin,12.5%,-3%",
    ],
)
def test_a_messy_table_gives_the_clean_quantities(cells, clean, text):
    assert cells(text) == clean


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        (
            ",2025,,2024,\n,Units,Value,Units,Value",
            ["2025 Units", "2025 Value", "2024 Units", "2024 Value"],
        ),
        (
            ",,East,,West\n,2025,2024,2025,2024",
            ["East 2025", "East 2024", "West 2025", "West 2024"],
        ),
        (
            ",,Year ended,,\n,2025,2024,2023,Change",
            ["Year ended 2025", "Year ended 2024", "Year ended 2023", "Change"],
        ),
        (
            ",FY25,Q1 '24,31.12.23,2022A",
            ["FY25 (2025)", "Q1 '24 (2024)", "31.12.23 (2023)", "2022A (2022)"],
        ),
        (",-2%,-1%,+1%,+2%", ["-2%", "-1%", "+1%", "+2%"]),
    ],
)
def test_headers_become_one_row(cells, header, columns):
    found = cells(f"{header}\nSales,11,12,13,14")
    assert found == {("Sales", name): 11 + i for i, name in enumerate(columns)}


def test_amounts_that_look_like_years_stay_amounts(cells):
    found = cells(",2025,2024\nStores,2010,2009\nSales,5,6\nStaff,1999,2000")
    assert (found["Stores", "2025"], found["Staff", "2024"], len(found)) == (2010, 2000, 6)


def test_sections_tell_repeated_and_bare_labels_apart(cells):
    text = ",2025\nRevenue:,\nGoods,5\nServices,6\n,11\nCosts,\nGoods,3\nOther,1\nTotal,4\nTax,2"
    assert [row for row, _ in cells(text)] == [
        *("Revenue: Goods", "Services", "Revenue: Total"),
        *("Costs: Goods", "Costs: Other", "Costs: Total", "Tax"),
    ]


def test_labels_keep_their_brackets_and_commas(cells):
    found = cells(',2025\n"Income (loss), net",5\n401(k) plan,6\nScope 1,7')
    assert [row for row, _ in found] == ["Income (loss), net", "401(k) plan", "Scope 1"]


def test_an_outer_label_covers_its_group(cells):
    found = cells("Region,Item,2025\nEast,Sales,5\n,Costs,3\nWest,Sales,7")
    assert [row for row, _ in found] == ["East Sales", "East Costs", "West Sales"]


def test_a_block_for_each_year_is_one_table(read, cells):
    text = ",As of 2025,\n,Cost,Value\nBonds,1,2\n,As of 2024,\n,Cost,Value\nBonds,3,4"
    assert cells(text)["As of 2024: Bonds", "Value"] == 4
    assert len(read(text).pages) == 1


def test_a_new_header_starts_a_new_table(read):
    pages = read(",2025,2024\nSales,1,2\n\nStaff\nSite,Men,Women\nLinz,3,4").pages
    assert [page.table[0] for page in pages] == [("", "2025", "2024"), ("Site", "Men", "Women")]


def test_tables_side_by_side_keep_their_own_labels(cells):
    assert cells(",2025,,,2024\nSales,1,,Cash,3\nCosts,2,,Debt,4") == {
        ("Sales", "2025"): 1,
        ("Costs", "2025"): 2,
        ("Cash", "2024"): 3,
        ("Debt", "2024"): 4,
    }


def test_years_as_rows_give_the_model_the_same_page(read, cells):
    down = "Year,Sales,Costs\n2025,2010,3\n2024,1990,4"
    assert cells(down)["2025", "Sales"] == 2010
    assert (
        read(down).pages[0].table
        == read("Year,2025,2024\nSales,2010,1990\nCosts,3,4").pages[0].table
    )


def test_a_dash_is_no_quantity_but_counts_as_nothing(read):
    report = read(",2025,2024\nSales,$5,$—")
    assert [figure.text for figure in report.figures()] == ["$5"]
    assert report.pages[0].table[1] == ("Sales", "$ 5", "0")


@pytest.mark.parametrize("note", ["(in millions)", "Dollars in millions", "$m", "(USD million)"])
def test_a_scale_is_kept_as_a_unit(read, note):
    report = read(f"{note}\n,2025\nSales,$5\nEarnings per share,$2\nMargin,4%\nEmployees,90")
    assert [(f.value, f.unit.scale) for f in report.figures()] == [
        (5, "million"),
        (2, ""),
        (0.04, "%"),
        (90, ""),
    ]


def test_an_unclear_decimal_mark_needs_the_option(cells):
    text = ";2025;2024\nSales;1.234;2.345"
    with pytest.raises(InputError, match=r"1\.234 \(row 2\).*--decimal comma"):
        cells(text)
    assert cells(text, decimal="comma")["Sales", "2025"] == 1234
    assert cells(text, decimal="point")["Sales", "2025"] == 1.234


def test_unquoted_thousands_are_refused(read):
    with pytest.raises(InputError, match=r"Row 2 .* 1,234 could be one number or two"):
        read("Item,2025,2024\nSales,1,234,1,100")


_PIECES = [
    "",
    "",
    "Sales",
    "total",
    "2024",
    "FY25",
    "1,234",
    "(5",
    ")",
    "$",
    "%",
    "—",
    "(1)",
    "Note",
    "$m",
    "a:",
]


@given(st.lists(st.lists(st.sampled_from(_PIECES), max_size=5), max_size=7))
def test_any_grid_gives_rectangular_tables(rows):
    for item in tidy(Grid([Row.of(row, "here") for row in rows]), "point", NO_UNIT):
        if hasattr(item, "rows"):
            assert len({len(row) for row in (item.header, *item.rows) if row}) == 1


@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]), st.booleans())
def test_a_figure_is_read_back_in_any_locale(cents, marks, bracketed):
    digits = f"{abs(cents) / 100:,.2f}".translate(str.maketrans(",.", marks))
    printed = digits if cents >= 0 else f"({digits})" if bracketed else f"-{digits}"
    [table] = tidy(Grid([Row.of(["Sales", printed], "here")]), "point", NO_UNIT)
    assert [figure.value for figure in table.figures()] == [cents / 100]


@pytest.mark.parametrize(
    ("label", "unit"),
    [
        *[
            (label, "$ million")
            for label in (
                "Fixed rate",
                "Interest rate swaps",
                "Effect of exchange rate changes",
                "Tax at the statutory rate",
                "Life insurance",
                "Purchase price",
                "90 days past due",
            )
        ],
        ("Discount rate used", ""),
        ("Average life of options", ""),
        ("Days sales outstanding", ""),
        ("Exercise price", "$"),
        ("Purchase price per share", "$"),
    ],
)
def test_only_amounts_of_money_take_the_tables_scale(read, label, unit):
    *_, figure = read(f"($ in millions),This year,Last year\nSales,9,8\n{label},7,6").figures()
    assert (figure.row, str(figure.unit)) == (label, unit)


def test_a_digit_that_tells_labels_apart_is_not_a_footnote_mark(cells):
    assert list(cells(",Quarter1,Quarter2\nStore1,5,6\nStore2,7,8\nTotal3,12,14"))[1::2] == [
        ("Store1", "Quarter2"),
        ("Store2", "Quarter2"),
        ("Total", "Quarter2"),
    ]


def test_b_and_t_are_scales_only_against_their_digits(read):
    text = ",2025,2024\nSales,$1.2B,$950M\nWe sold 500 B shares for $4.5T under Rule 10b."
    assert [(figure.value, figure.unit.scale) for figure in read(text).figures()] == [
        (1.2, "billion"),
        (950, "million"),
        (500, ""),
        (4.5, "trillion"),
    ]
