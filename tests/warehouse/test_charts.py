from base64 import b64decode
from xml.etree import ElementTree

from finreason.warehouse.charts import svg_chart


def test_a_chart_is_well_formed_and_shows_the_rows_asked_for(history):
    bars, sql = "model_id, exe_acc, exe_low, exe_high, n", "from leaderboard where facts != ?"
    uri = svg_chart("A & <B>", bars, sql, ["gold"])
    texts = {text.text for text in ElementTree.fromstring(b64decode(uri.split(",")[1])).iter()}
    assert {"A & <B>", "<b>theirs</b> & co", "75.0% of 4 (25.6% to 96.3%)"} <= texts
    assert not any(text and text.startswith("100.0%") for text in texts)  # gold facts
