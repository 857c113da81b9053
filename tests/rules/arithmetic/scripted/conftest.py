import pytest

from finreason.rules.arithmetic.scripted.records import rule_records
from finreason.rules.arithmetic.scripted.refeed import RefeedFormatter


@pytest.fixture(scope="session")
def table():
    return {record.window: record.output for record in rule_records()}


@pytest.fixture(scope="session")
def following():
    """Makes a formatter that follows a table of rules. A window outside it raises KeyError."""

    def make(rules, alignment="network", **options):
        return RefeedFormatter(lambda windows: [rules[w] for w in windows], alignment, **options)

    return make


@pytest.fixture(scope="session", params=["network", "formatter"])
def formatter(request, table, following):
    return following(table, request.param)
