import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from finreason.stages.evaluation.results_page import write_results_page

pytestmark = pytest.mark.e2e


PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_report(browser):
    """Opens the report, and fails the test on a script error or a request for anything else."""
    problems = []

    def open_page(**device):
        page, address = browser.new_page(**device), write_results_page().as_uri()
        page.on("pageerror", problems.append)
        page.on("console", lambda line: line.type == "error" and problems.append(line.text))
        page.on("request", lambda own: not own.url.startswith(address) and problems.append(own.url))
        page.set_default_timeout(120_000)  # a dozen charts, on a busy machine
        page.goto(address)
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert problems == []


def card(page, chart):
    return page.locator(f"section:has(#{chart})")


def test_every_chart_is_drawn_and_mistakes_can_be_searched(history, open_report):
    page = open_report()
    expect(page.locator(".chart.js-plotly-plot")).to_have_count(11)
    expect(page.locator("#tiles")).to_contain_text("25.0%")
    expect(page.locator("#leaderboard .ytick").first).to_have_text("★ heads-4 (gold facts)")
    expect(page.locator("#leaderboard")).to_contain_text("<b>theirs</b> & co (outside system)")
    expect(page.locator("#steps .bars .point")).to_have_count(6)

    expect(page.locator("#leaderboard")).to_contain_text("75.0% (25.6% to 96.3%)")
    expect(page.locator("#steps")).to_contain_text("50.0% of 2 (5.5% to 94.5%)")
    expect(card(page, "kinds")).to_be_hidden()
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


def test_the_cards_on_ablations_and_nightly_trends_give_the_views_figures(history, open_report):
    page = open_report()
    expect(page.locator("#ablations .ytick")).to_have_text(
        [f"heads {heads}: rmmanr (quick, 1 seed)" for heads in (2, 4)]
    )
    expect(page.locator("#ablations .annotation")).to_have_text(["25.0% (3.7% to 74.4%)"] * 2)

    expect(page.locator("#trends .legendtext")).to_have_text("finqa dev25.0% (3.7% to 74.4%)")
    expect(page.locator("#trends .scatterlayer .point")).to_have_count(2)
    card(page, "trends").get_by_text("Values").click()
    expect(card(page, "trends").get_by_role("row")).to_contain_text(["50.0% (", "25.0% ("])


@pytest.fixture
def rivals(store, predictions):
    """The champion is second on dev and has no result on test, where dev's best comes last."""
    results = (
        ("reigning", "ranker", {"dev": "+ + - -"}),
        ("joined", "ensemble", {"dev": "+ + + -", "test": "+ - - -"}),
        ("network", "rmmanr", {"dev": "+ - - -", "test": "+ + + -"}),
    )
    store(
        promotions=[{"kind": "finqa", "model_id": "reigning"}],
        finqa_predictions=[
            row
            for model_id, system, splits in results
            for split, verdicts in splits.items()
            for row in predictions(
                verdicts, model_id=model_id, system=system, split=split, question=f"{model_id}?"
            )
        ],
    )


def test_the_champion_is_named_on_every_split_and_no_model_is_said_to_lead(rivals, open_report):
    page = open_report()
    expect(page.locator("#split")).to_have_value("finqa · dev")
    expect(page.locator("#tiles .card").first).to_have_text(
        "Championrankerreigning, number 2 of 3 below"
    )
    expect(page.locator("#no-champion")).to_be_hidden()

    page.select_option("#split", "finqa · test")
    expect(page.locator("#no-champion")).to_be_visible()
    for text in ("reigning", "finreason evaluate --dataset finqa --split test"):
        expect(page.locator("#no-champion")).to_contain_text(text)
    expect(page.locator("#tiles")).to_contain_text("joined, number 2 of 2 below")


def test_the_chosen_model_stays_across_splits_and_the_filters_across_back(rivals, open_report):
    page = open_report()
    page.get_by_role("link", name="Mistakes").click()
    page.select_option("#mistake-model", "network")
    page.select_option("#mistake-kind", "operand")
    page.fill("#search", "q3")
    page.select_option("#split", "finqa · test")

    def leave_and_return():
        page.goto("about:blank")
        page.go_back()

    chosen = {"split": "finqa · test", "mistake-kind": "operand", "search": "q3"}
    for step in (page.title, page.go_back, page.reload, leave_and_return):
        step()
        for control, value in (chosen | {"model": "network", "mistake-model": "network"}).items():
            expect(page.locator(f"#{control}")).to_have_value(value)
        expect(page.locator("#tiles")).to_contain_text("75.0%")
        expect(page.locator(".mistake h3")).to_have_text(["network?"])


def test_a_swipe_that_starts_on_a_chart_scrolls_the_page(history, open_report):
    page = open_report(**PHONE)
    screen = page.context.new_cdp_session(page)
    for chart in ("leaderboard", "steps", "coverage"):
        area = page.locator(f"#{chart} .nsewdrag")
        area.evaluate("(area) => area.scrollIntoView({ block: 'center' })")
        box, before = area.bounding_box(), page.evaluate("scrollY")
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for step in range(8):
            touch = {"type": "touchMove" if step else "touchStart"}
            touch["touchPoints"] = [{"x": x, "y": y - 20 * step}]
            screen.send("Input.dispatchTouchEvent", touch)
        screen.send("Input.dispatchTouchEvent", {"type": "touchCancel", "touchPoints": []})
        page.wait_for_function("(before) => scrollY > before + 80", arg=before)


def test_no_label_is_cut_off_on_a_phone(history, store, predictions, open_report):
    name = "ensemble-quick-6f89e6cab8-with-a-long-name-of-its-own"
    keys = {"model_id": name, "system": "ensemble", "error_type": "operator_and_operand"}
    store(finqa_predictions=predictions("++ +-", **keys))
    page = open_report(**PHONE)
    page.click("#published summary")
    cut_off = """[...document.querySelectorAll(".chart svg text")].filter((text) => {
        const [own, card] = [text, text.closest(".chart")].map((e) => e.getBoundingClientRect());
        return own.width && (own.left < card.left - 1 || own.right > card.right + 1);
    }).map((text) => text.textContent)"""
    expect(page.locator("#leaderboard")).to_contain_text(name)
    assert page.evaluate(cut_off) == []
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    caveat = page.locator("#published caption", has_text="label leak in FinQA's retriever")
    box = caveat.bounding_box()
    assert 300 < box["width"] <= 360 - box["x"]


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
    kinds = page.locator("#kinds .ytick").all_text_contents()
    assert sorted(map(str.strip, kinds)) == ["lookup", "measure", "unanswerable"]
    right, wrong = "100.0% of 1 (20.7% to 100.0%)", "0.0% of 1 (0.0% to 79.3%)"
    expect(page.locator("#kinds .textpoint")).to_have_text([right, wrong, right])
    expect(page.locator("#formats .ytick")).to_have_text(["pdf"])
    expect(page.locator("#formats")).to_contain_text("66.7% of 3 (")
    expect(card(page, "steps")).to_be_hidden()
    expect(page.locator("#no-champion")).to_be_hidden()
    expect(page.locator(".mistake")).to_contain_text("It has no depreciation.")


def test_an_empty_warehouse_says_what_to_run_and_has_no_empty_card(open_report):
    page = open_report()
    expect(page.get_by_text("Run `finreason run`")).to_be_visible()
    expect(page.locator("section:visible")).to_have_count(0)
