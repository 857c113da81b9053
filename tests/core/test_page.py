from finreason.core.page import Page, text_fact


def page_of(*rows):
    return Page(("before .",), rows, ("after .",))


def test_facts_have_finqas_keys_in_reading_order():
    page = page_of(("", "2024"), ("sales", "5"))
    assert [fact.key for fact in page.facts] == ["text_0", "table_0", "table_1", "text_1"]


def test_a_row_is_worded_with_its_headers_and_offsets_point_into_that_wording():
    row = page_of(("", "2024", "2023"), ("net sales", "$ 1,500", "-23 ( 23 )")).facts[2]
    assert row.text == "net sales : 2024 $ 1,500 ; 2023 -23 ( 23 )"
    found = [(row.text[q.number.start : q.number.end], q.column) for q in row.quantities]
    assert found == [("1,500", 1), ("-23 ( 23 )", 2)]


def test_words_that_all_headers_open_with_are_left_out_but_for_years():
    page = page_of(("", "prices in 2024 high", "prices in 2024 low"), ("shares", "9", "7"))
    assert page.facts[2].text == "shares : 2024 high 9 ; 2024 low 7"
    assert page.header(1) == "prices in 2024 high"


def test_a_first_row_of_figures_is_not_a_header():
    page = page_of(("opening balance", "$ 120"), ("additions", "30"))
    assert [fact.text for fact in page.facts[1:3]] == ["opening balance : $ 120", "additions : 30"]


def test_years_are_dates_in_headers_and_amounts_in_the_body():
    header, row = page_of(("", "2015"), ("units", "2015")).facts[1:3]
    assert [fact.quantities[0].is_date for fact in (header, row)] == [True, False]


def test_dates_in_prose():
    fact = text_fact("text_0", "On December 31, 2024 we paid $2015 for 31 stores.")
    assert [q.number.literal for q in fact.quantities if not q.is_date] == ["2015", "31"]
