import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from finreason.stages.evaluation.results_page import write_results_page

pytestmark = pytest.mark.e2e


@pytest.fixture
def open_report():
    """Opens the report, and fails the test on a script error or a request for anything else."""
    problems = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def open_page():
            address = write_results_page().as_uri()
            page.on("pageerror", problems.append)
            page.on("console", lambda line: line.type == "error" and problems.append(line.text))
            page.on(
                "request",
                lambda sent: not sent.url.startswith(address) and problems.append(sent.url),
            )
            page.goto(address)
            return page

        yield open_page
    assert problems == []


def test_every_chart_is_drawn_and_mistakes_can_be_searched(history, open_report):
    page = open_report()
    expect(page.locator(".chart.js-plotly-plot")).to_have_count(11)
    expect(page.locator("#tiles")).to_contain_text("25.0%")
    expect(page.locator("#leaderboard .ytick").first).to_have_text("★ heads-4 (gold facts)")
    expect(page.locator("#leaderboard")).to_contain_text("<b>theirs</b> & co (outside system)")
    expect(page.locator("#steps .bars .point")).to_have_count(6)

    expect(page.locator("#steps")).to_contain_text("50.0% of 2")
    expect(page.locator("section:has(#kinds)")).to_be_hidden()
    page.click("section:has(#arithmetic) summary")
    expect(page.get_by_role("row").filter(has_text="30 digits")).to_contain_text("0.0%")

    page.get_by_role("link", name="Mistakes").click()
    expect(page.locator("#search")).to_be_in_viewport()
    mistakes = page.locator(".mistake")
    expect(mistakes).to_have_count(3)
    page.select_option("#mistake-kind", "wrong_row")
    expect(mistakes).to_have_count(2)
    page.fill("#search", "BECAUSE why")
    page.reload()
    expect(page.locator("#mistake-kind")).to_have_value("wrong_row")
    for text in ("<b>why?</b>", "</script><i>because</i>", "add(1, 2)", "subtract(1, 2)"):
        expect(mistakes).to_contain_text(text)

    page.select_option("#split", "sample · dev")
    page.reload()
    expect(page.locator("#provenance")).to_contain_text("Synthetic")
    expect(page.locator("#tiles")).to_contain_text("75.0%")


def test_no_label_is_cut_off_on_a_phone(history, store, predictions, open_report):
    name = "ensemble-quick-6f89e6cab8-with-a-long-name-of-its-own"
    keys = {"model_id": name, "system": "ensemble", "error_type": "operator_and_operand"}
    store(finqa_predictions=predictions("++ +-", **keys))
    page = open_report()
    page.set_viewport_size({"width": 360, "height": 740})
    page.reload()
    cut_off = """[...document.querySelectorAll(".chart svg text")].filter((text) => {
        const [own, card] = [text, text.closest(".chart")].map((e) => e.getBoundingClientRect());
        return own.width && (own.left < card.left - 1 || own.right > card.right + 1);
    }).map((text) => text.textContent)"""
    expect(page.locator("#leaderboard")).to_contain_text(name)
    assert page.evaluate(cut_off) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_whole_reports_have_their_own_figures(store, predictions, open_report):
    store(
        finqa_predictions=predictions(
            "++ -",
            dataset="filings",
            prog_correct=None,
            gold_steps=None,
            question="What was EBITDA?",
            question_kind=("lookup", "unanswerable", "measure"),
            report_format="pdf",
            gold_answer=("1", None, "2"),
            predicted_answer=("1", None, None),
            decline_reason="It has no depreciation.",
        )
    )
    page = open_report()
    expect(page.locator("#tiles")).to_contain_text("1 answered, 2 declined")
    expect(page.locator("#tiles")).not_to_contain_text("Program")
    expect(page.locator("#kinds")).to_contain_text("measure")
    expect(page.locator("#formats")).to_contain_text("66.7% of 3")
    expect(page.locator("section:has(#steps)")).to_be_hidden()
    expect(page.locator(".mistake")).to_contain_text("It has no depreciation.")


def test_an_empty_warehouse_says_what_to_run_and_has_no_empty_card(open_report):
    page = open_report()
    expect(page.get_by_text("Run `finreason run`")).to_be_visible()
    expect(page.locator("section:visible")).to_have_count(0)
