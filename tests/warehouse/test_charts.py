from base64 import b64decode
from xml.etree import ElementTree

from finreason.warehouse.charts import svg_charts


def test_an_empty_warehouse_has_no_charts():
    assert svg_charts() == {}


def test_charts_are_well_formed_and_show_the_latest_results(history):
    texts = {
        key: [text.text for text in ElementTree.fromstring(b64decode(uri.split(",")[1])).iter()]
        for key, uri in svg_charts().items()
    }
    assert {"<b>theirs</b> & co, finqa dev", "75.0% of 4"} <= set(texts["leaderboard-chart"])
    assert "100.0% of 4" not in texts["leaderboard-chart"]  # gold facts
    assert {"3+", "50.0% of 2"} <= set(texts["accuracy-by-steps-chart"])
    assert {"operand", "100.0% of 3"} <= set(texts["error-types-chart"])
    assert {"sums, metarulegpt", "50.0% of 2"} <= set(texts["arithmetic-chart"])
