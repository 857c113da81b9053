from pathlib import Path

import pytest

from finreason.core.errors import InputError
from finreason.registry.filings import ReportFile
from finreason.rules.queries.measures import standard_measures
from finreason.workbench.actions import FactAddress, ReadingOptions, Workbench

TARN = Path(__file__).with_name("tables") / "tarn/10-k-2024.md"
RATES = """

## Key figures

| | 2024 | 2023 |
|---|---|---|
| Organic increase | 12.5% | 9.0% |
"""


@pytest.fixture
def pick(tmp_path):
    (path := tmp_path / "a.md").write_text(TARN.read_text() + RATES)
    printed = [own.printed for own in ReportFile(path).filing().facts]
    workbench = Workbench(standard_measures(), ReadingOptions())

    def pick(query, figure, wrong=None):
        figure, wrong = (own and FactAddress(path, printed.index(own)) for own in (figure, wrong))
        return workbench.pick([path], figure, query, wrong).value

    return pick


def test_a_picked_figure_takes_the_place_of_the_one_that_was_missing(pick):
    assert pick('growth("tuition fees")', "172") == pytest.approx(172 / 150 - 1)
    assert pick('"tuition fees" / revenue', "172") == pytest.approx(172 / 2300)
    assert pick("inventory_turnover", "455") == pytest.approx(1340 / ((455 + 402) / 2))
    assert pick('at("tuition fees", 2019)', "172") == 172e6
    assert pick('growth("tuition fees")', "12.5%") == 0.125


def test_a_picked_figure_replaces_one_operand_and_leaves_the_rest(pick):
    assert pick("operating_margin", "458", "477") == pytest.approx(458 / 2300)
    assert pick("operating_margin", "960", "$2,300") == pytest.approx(477 / 960)
    assert pick("operating_margin", "$2,000", "$2,300") == pytest.approx(477 / 2000)
    assert pick("growth(revenue)", "960", "$2,300") == pytest.approx(960 / 810 - 1)
    assert pick("at(revenue, 2024)", "810", "$2,300") == 810e6
    assert pick(None, "12.5%") == 0.125


def test_a_figure_that_does_not_fit_is_refused_and_never_becomes_the_answer(pick):
    with pytest.raises(InputError, match="does not fit this calculation"):
        pick('growth("tuition fees", 2018, 2019)', "172")
    with pytest.raises(InputError, match="does not fit this calculation"):
        pick("revenue - cost_of_revenue", "12.5%", "1,340")
