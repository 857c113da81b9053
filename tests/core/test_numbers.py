import pytest
from hypothesis import given
from hypothesis import strategies as st

from finreason.core.numbers import clean_literal, find_numbers, literal_value, unit_beside


@pytest.mark.parametrize(
    ("text", "literals"),
    [
        ("$ -23 ( 23 )", ["-23"]),
        ("up 8% ( 8 % ) to $ 1,452.5 million", ["8%", "1452.5"]),
        ("(1,234)", ["-1234"]),
        ("a loss of $(7) or (3)%", ["-7", "-3%"]),
        ("sales (1) rose", ["1"]),
        ("\u22125 over 3-5 years", ["-5", "3", "5"]),
        ("the company 2019s $5m in FY24", ["5"]),
    ],
)
def test_numbers_are_found(text, literals):
    assert [number.literal for number in find_numbers(text)] == literals


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ("a loss of -₹40 million", -40, "₹ million"),
        ("a loss of ₹(40) million", -40, "₹ million"),
        ("a loss of -US$40 million", -40, "US$ million"),
        ("a loss of -USD 40 million", -40, "USD million"),
        ("assets of $1.2 trillion", 1.2, "$ trillion"),
        ("sales of $5mn", 5, "$ million"),
        ("sales of USD300 million", 300, "USD million"),
    ],
)
def test_a_figure_has_its_sign_currency_and_scale(text, value, unit):
    (number,) = find_numbers(text)
    assert (number.value, str(unit_beside(text, number))) == (value, unit)


@pytest.mark.parametrize("text", ["", "nan", "inf", "1_000", "\u0663", "1.2.3", "5%%"])
def test_only_numbers_are_literals(text):
    with pytest.raises(ValueError, match="not a number"):
        literal_value(text)


@given(st.integers(-(10**12), 10**12), st.sampled_from(["{:,.2f}", "{:.2f}", "it was $ {:,.2f} ."]))
def test_a_printed_amount_is_read_back(cents, layout):
    assert [number.value for number in find_numbers(layout.format(cents / 100))] == [cents / 100]


@given(st.text("0123456789.,-()%$ am"))
def test_numbers_are_valid_operands_in_order(text):
    end = 0
    for number in find_numbers(text):
        assert end <= number.start < number.end <= len(text)
        assert clean_literal(number.literal) == number.literal
        assert number.bare in text[number.start : number.end].replace(",", "")
        end = number.end
