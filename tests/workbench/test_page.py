"""`finreason serve` in a real browser, on excerpts of a real PDF and a real HTML filing."""

import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.e2e

EXCERPTS = Path(__file__).parents[1] / "documents/excerpts"
APPLE, ULTA = EXCERPTS / "apple-10-k-2024.html.gz", EXCERPTS / "ulta-release-2022.pdf"
MARKUP = "<img src=x onerror=alert(1)>"
SCRIPTED = f"""<script>alert(1)</script><link rel=stylesheet href=theirs.css><p>(in millions)</p>
<table><tr><th></th><th>2024</th><th>2023</th></tr>
<tr onclick=alert(1)><td>Revenue</td><td>120</td><td>100</td></tr>
<tr><td>Fees {MARKUP.replace("<", "&lt;")}<img src=theirs.png></td><td>7</td><td>5</td></tr>
</table>"""
PATIENCE = 90_000  # milliseconds


@pytest.fixture
def page():
    """Fails the test on a script error, a dialog, or a request for anything but the page's own."""
    command = [sys.executable, "-m", "finreason", "serve", APPLE, "--port", "0", "--no-browser"]
    problems = []
    expect.set_options(timeout=PATIENCE)
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            own = re.compile(rf"(blob:)?{re.escape(address)}/(?!theirs|x$)")
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            page.set_default_timeout(PATIENCE)
            page.on("pageerror", lambda error: problems.append(error))
            page.on("dialog", lambda dialog: (problems.append(dialog), dialog.dismiss()))
            page.on("console", lambda line: "Policy" in line.text and problems.append(line.text))
            page.on("request", lambda sent: own.match(sent.url) or problems.append(sent.url))
            page.goto(address)
            expect(page.locator("#question")).to_be_focused()
            yield page
        finally:
            server.send_signal(signal.SIGINT)
    assert problems == []


def ask(page, question):
    count = page.locator(".turn").count()
    page.fill("#question", question)
    page.press("#question", "Enter")
    expect(page.locator(".turn").nth(count).locator(".result-line")).to_be_visible()
    return page.locator(".turn").nth(count)


def drop(page, name, content):
    script = """([name, bytes]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
    }"""
    page.evaluate(script, [name, list(content)])


def test_an_html_filing_is_asked_about_corrected_and_downloaded(page):
    marked = page.locator("#sheet [aria-current=true]")
    margin = ask(page, "What was the operating margin in 2024?")
    for text in ("31.51%", "operating income / revenue", "123216 / 391035"):
        expect(margin).to_contain_text(text)
    expect(page.locator("#sheet tr", has=page.locator("[aria-current=true]"))).to_contain_text(
        "Operating income"
    )
    margin.get_by_role("button", name="Total net sales").click()
    expect(marked).to_have_text("391,035")
    expect(ask(page, "and the year before?")).to_contain_text("29.82%")

    series = ask(page, "What was net income for each of the last three years?")
    expect(series.locator(".chart.over-time b")).to_have_text(["99,803", "96,995", "93,736"])
    heights = [own.bounding_box()["height"] for own in series.locator(".fill").all()]
    assert heights[2] / heights[0] == pytest.approx(93_736 / 99_803, abs=0.02)

    margin.get_by_role("button", name="Wrong?").click()
    page.locator("#sheet").get_by_role("button", name="123,485").click()
    expect(margin).to_contain_text("123485 / 391035")
    expect(margin).to_contain_text("Saved as a correction (1 in all)")
    declined = ask(page, "What were the net sales of garden furniture in 2024?")
    expect(declined).to_contain_text("No answer")
    declined.get_by_role("button", name="Use 391,035").click()
    expect(declined).to_contain_text("$391,035 million")
    expect(declined).to_contain_text("Saved as a correction (2 in all)")

    page.get_by_role("button", name="Start afresh").click()
    expect(page.locator(".turn")).to_have_count(0)

    page.get_by_role("button", name="Statements").click()
    page.locator("#statements").get_by_role("button", name="29,915").click()
    expect(marked).to_have_text("29,915")
    with page.expect_download() as download:
        page.locator("#statements .download").click()
    with download.value.path().open("rb") as file:
        assert "Balance sheet" in openpyxl.load_workbook(file).sheetnames

    drop(page, f"{MARKUP}.html", SCRIPTED.encode())
    expect(page.locator("#company")).to_be_visible()
    page.locator("#views").get_by_role("button", name="Ask").click()
    expect(ask(page, "What was revenue in 2024?")).to_contain_text("120")
    expect(page.locator("#sheet")).to_contain_text(MARKUP)
    expect(page.locator("#sheet img")).to_have_count(0)


def test_a_pdf_by_keyboard_at_phone_width(page):
    def fits():
        return page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def tab_to(target, key="Tab"):
        for _ in range(30):
            page.keyboard.press(key)
            if target.evaluate("own => own === document.activeElement"):
                return page.keyboard.press("Enter")
        pytest.fail(f"{key} never reaches {target}")

    page.set_viewport_size({"width": 375, "height": 720})
    with page.expect_file_chooser() as chooser:
        tab_to(page.locator("#add"), "Shift+Tab")
    chooser.value.set_files(ULTA)
    expect(page.locator("#chosen progress")).to_be_visible()
    expect(page.locator("#company option:checked")).to_contain_text("Ulta")

    answer = ask(page, "What were net sales for the 52 weeks ended January 28, 2023?")
    expect(answer).to_contain_text("$10,208,580 thousand")
    assert fits()
    tab_to(operand := answer.locator(".figure"), "Shift+Tab")
    marked = page.locator(".page [aria-current=true]")
    expect(marked).to_be_focused()
    expect(marked).to_be_in_viewport()
    expect(marked).to_have_accessible_name(re.compile("10,208,580: Net sales"))
    expect(page.locator("#page-number")).to_have_value("1")
    assert (
        page.locator(".page img").evaluate("own => own.decode().then(() => own.naturalHeight)")
        > 1000
    )
    page.keyboard.press("Escape")
    expect(operand).to_be_focused()

    tab_to(answer.get_by_role("button", name="Wrong?"), "Shift+Tab")
    expect(marked).to_be_focused()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(answer).to_contain_text("$6,164,070 thousand")
    expect(answer).to_be_focused()

    tab_to(page.get_by_role("button", name="Peers"), "Shift+Tab")
    expect(page.locator("#peers tbody tr")).to_contain_text(["31.5%", "16.1%"])
    assert fits()
    page.reload()
    expect(page.locator("#chosen li")).to_have_count(2)
