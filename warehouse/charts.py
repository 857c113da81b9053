"""Small SVG bar charts of the latest results, for Prefect's UI, which runs no script."""

from base64 import b64encode

from finreason.warehouse.reader import fetch
from finreason.warehouse.report.page import templates

_MAX_BARS = 24
_NEWEST = """evaluation_id = (
    SELECT max(evaluation_id) FROM evaluations WHERE is_latest AND facts != 'gold'
)"""
_RESULT = "model_id || ', ' || dataset || ' ' || split"

# Each query gives a title, then a label, value, low, high and n for each bar.
_CHARTS = {
    "leaderboard-chart": f"""
        SELECT 'Execution accuracy', {_RESULT}, exe_acc, exe_low, exe_high, n
        FROM latest_leaderboard WHERE facts != 'gold'
        ORDER BY dataset, split, exe_acc DESC""",
    "accuracy-by-steps-chart": f"""
        SELECT 'Accuracy by steps: ' || {_RESULT}, steps, exe_acc, exe_low, exe_high, n
        FROM accuracy_by_steps WHERE {_NEWEST} AND steps IS NOT NULL
        ORDER BY steps""",
    "error-types-chart": f"""
        SELECT 'Error types: ' || {_RESULT}, error_type, share, NULL, NULL, sum(n) OVER ()
        FROM error_types WHERE {_NEWEST}
        ORDER BY share DESC""",
    "arithmetic-chart": """
        SELECT 'Arithmetic accuracy',
            concat(test_set, ', ', system, if(alignment = 'formatter', ' (formatter)', '')),
            accuracy, accuracy_low, accuracy_high, n
        FROM arithmetic_by_test_set
        ORDER BY system != 'metarulegpt', system, test_set""",
}


def svg_charts() -> dict[str, str]:
    """A `data:` URI for each chart that has something to show, by its artifact key."""
    charts = {}
    for key, sql in _CHARTS.items():
        bars = fetch(f"FROM ({sql} LIMIT {_MAX_BARS}) AS _ (title, label, value, low, high, n)")
        if bars:
            svg = templates.get_template("bars.svg.jinja").render(title=bars[0]["title"], bars=bars)
            charts[key] = "data:image/svg+xml;base64," + b64encode(svg.encode()).decode()
    return charts
