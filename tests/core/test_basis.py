import pytest

from finreason.core.basis import Basis, find_basis, read_basis
from finreason.core.report_facts import ReportFact


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Company balance sheet", {"entity": "parent"}),
        ("What were the parent company's total assets?", {"entity": "parent"}),
        ("What was the company's revenue?", {}),
        ("Profit attributable to owners of the parent company", {}),
        ("Standalone statement of profit and loss", {"entity": "parent"}),
        ("Standalone selling price", {}),
        ("Equity in unconsolidated affiliates", {}),
        ("the group's total assets", {"entity": "group"}),
        ("2026E", {"scenario": "forecast"}),
        ("FY25 B", {"scenario": "budget"}),
        ("In 2024 a loss arose", {}),
        ("Budget vs actual", {}),
        ("the low end of guidance", {"bound": "low", "scenario": "guidance"}),
        ("Adoption of new accounting guidance", {}),
        ("As Previously Reported", {"basis": "as first reported"}),
        ("As restated", {"basis": "statutory"}),
        ("Non-GAAP operating income", {"basis": "adjusted"}),
        ("Reconciliation of GAAP to non-GAAP results", {}),
        ("Risk-adjusted capital", {}),
        ("Adjusted EPS from continuing operations", {"basis": "adjusted"}),
        ("Before exceptional items", {"basis": "before exceptional items"}),
        ("Class A diluted EPS", {"share_class": "A"}),
        ("Class A and Class B common stock", {"share_class": "A and B"}),
    ],
)
def test_words_say_a_basis(text, said):
    assert read_basis(text) == said


def test_some_words_say_a_basis_only_as_a_whole_heading():
    assert read_basis("Company", is_heading=True) == {"entity": "parent"}
    assert read_basis("Company") == read_basis("Company stores", is_heading=True) == {}


def test_a_phrase_knows_where_it_stands():
    question = "What was pro forma revenue?"
    (phrase,) = find_basis(question)
    assert question[phrase.start : phrase.end] == "pro forma"


def test_a_fact_is_on_the_default_basis_until_a_field_differs():
    fact = ReportFact(None, "Revenue", None, 1.0, "USD")
    assert fact.is_default_basis
    for field in Basis._fields:
        other = fact._replace(**{field: "other"})
        assert not other.is_default_basis
        assert getattr(other.full_basis, field) == "other"
