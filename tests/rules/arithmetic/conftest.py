import pytest

from finreason.rules.arithmetic.calculator import Calculator
from finreason.rules.arithmetic.records import rule_records
from finreason.rules.arithmetic.refeed import RefeedFormatter


@pytest.fixture(scope="session")
def table():
    return {record.window: record.output for record in rule_records()}


@pytest.fixture(scope="session")
def following():
    """Makes a calculator that follows a table of rules. A window outside it raises KeyError."""
    return lambda rules: Calculator(RefeedFormatter(lambda windows: [rules[w] for w in windows]))


@pytest.fixture(scope="session")
def calculator(table, following):
    return following(table)
