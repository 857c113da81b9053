import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from finreason.stages.report import write_report

pytestmark = pytest.mark.e2e


@pytest.fixture
def open_report():
    """Opens the report, and fails the test on a script error or a request for anything else."""
    problems = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def open_page():
            address = write_report().as_uri()
            page.on("pageerror", problems.append)
            page.on("console", lambda line: line.type == "error" and problems.append(line.text))
            page.on("request", lambda sent: sent.url != address and problems.append(sent.url))
            page.goto(address)
            return page

        yield open_page
    assert problems == []


def test_every_chart_is_drawn_and_mistakes_can_be_searched(history, open_report):
    page = open_report()
    expect(page.locator(".chart.js-plotly-plot")).to_have_count(10)
    expect(page.locator("#tiles")).to_contain_text("25.0%")
    expect(page.locator("#leaderboard .ytick").first).to_have_text("★ heads-4 (gold facts)")
    expect(page.locator("#leaderboard")).to_contain_text("<b>theirs</b> & co (outside system)")
    expect(page.locator("#steps .bars .point")).to_have_count(6)

    mistakes = page.locator(".mistake")
    expect(mistakes).to_have_count(3)
    page.select_option("#mistake-kind", "wrong_row")
    expect(mistakes).to_have_count(2)
    page.fill("#search", "BECAUSE why")
    for text in ("<b>why?</b>", "</script><i>because</i>", "add(1, 2)", "subtract(1, 2)"):
        expect(mistakes).to_contain_text(text)

    page.select_option("#split", "sample · dev")
    expect(page.locator("#provenance")).to_contain_text("Synthetic")
    expect(page.locator("#tiles")).to_contain_text("75.0%")


def test_an_empty_warehouse_says_what_to_run(open_report):
    expect(open_report().locator("#leaderboard")).to_contain_text("finreason run")
