"""The Prefect UI in headless Chromium, and the nightly schedule, against a real `finreason up`."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def up(site):
    return site.up()


@pytest.fixture
def page(site, up):
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=site.address)
        page.set_default_timeout(120_000)
        page.route(lambda url: not url.startswith(site.address), lambda route: route.abort())
        yield page
        browser.close()


def nightly_runs(site, *states):
    deployment = {"id": {"any_": [site.deployment("nightly")["id"]]}}
    runs = site.api("POST", "/flow_runs/filter", deployments=deployment)
    return [run for run in runs if run["state_type"] in states]


def edit_schedule(site, **changes):
    nightly = site.deployment("nightly")
    path = f"/deployments/{nightly['id']}/schedules/{nightly['schedules'][0]['id']}"
    site.api("PATCH", path, **changes)


def test_the_schedule_fires_and_with_no_model_the_run_says_what_to_do(site, up):
    edit_schedule(site, schedule={"cron": "* * * * *"}, parameters={"profile": "smoke"})
    [run] = site.wait_for(lambda: nightly_runs(site, "RUNNING"))
    edit_schedule(site, schedule={"cron": "0 0 1 1 *"})

    ending = site.ending(run["id"])
    assert run["auto_scheduled"]
    assert ending["type"] == "COMPLETED"
    assert "Run `finreason run`" in ending["message"]


def test_a_form_starts_a_smoke_run_whose_artifacts_can_be_read(site, page):
    deployment = site.deployment("pipeline")["id"]
    page.goto(f"/v2/deployments/deployment/{deployment}/run")
    expect(page.get_by_text("smoke takes a minute")).to_be_visible()
    page.get_by_role("button", name="Select profile").click()
    page.get_by_role("option", name="smoke").click()
    page.get_by_role("textbox", name="dataset").fill("sample")
    with page.expect_response("**/create_flow_run") as created:
        page.get_by_role("button", name="Submit").click()
    run_id = created.value.json()["id"]
    page.goto("about:blank")  # an open page polls the server hard

    assert site.ending(run_id)["type"] == "COMPLETED", site.logs(run_id)
    on_gpu = {run["name"] for run in site.children(run_id) if run["work_pool_name"] == "gpu"}
    assert on_gpu == {"rmmanr", "metarulegpt"}

    [result] = site.sql("from leaderboard where split = 'test' and dataset = 'sample'")
    page.goto(f"/v2/runs/flow-run/{run_id}?tab=Artifacts")
    expect(page.get_by_text("Completed").first).to_be_visible()
    page.get_by_role("heading", name="leaderboard", exact=True).click()
    row = page.get_by_role("row").filter(has_text=result["model_id"]).filter(has_text="test")
    expect(row).to_contain_text(str(round(result["exe_acc"], 4)))
    page.go_back()
    page.get_by_role("heading", name="leaderboard-chart").click()
    page.wait_for_function("document.querySelector('main img[src^=\"data:\"]')?.naturalWidth > 0")


def test_after_a_week_off_one_nightly_runs_and_the_edited_schedule_stands(site, up):
    """An upgrade, which redeploys the nightly, falls in the same week."""
    edit_schedule(site, schedule={"cron": "30 4 1 1 *", "timezone": "Europe/Paris"})
    nightly, pipeline = site.deployment("nightly"), site.deployment("pipeline")
    site.api("PATCH", f"/deployments/{nightly['id']}", version="older")
    site.api("PATCH", "/work_pools/cpu", is_paused=True)
    missed = []
    for days in range(1, 8):
        due = {"scheduled_time": (datetime.now(UTC) - timedelta(days)).isoformat()}
        path = f"/deployments/{nightly['id']}/create_flow_run"
        state = {"type": "SCHEDULED", "state_details": due}
        missed.append(site.api("POST", path, state=state, parameters={"profile": "smoke"})["id"])
    assert site.interrupt(up) == []

    site.up()
    site.api("PATCH", "/work_pools/cpu", is_paused=False)

    endings = sorted(site.ending(run_id)["type"] for run_id in missed)
    assert endings == ["CANCELLED"] * 6 + ["COMPLETED"]
    [schedule] = site.deployment("nightly")["schedules"]
    assert schedule["schedule"] == nightly["schedules"][0]["schedule"]
    assert (schedule["schedule"]["cron"], schedule["active"]) == ("30 4 1 1 *", True)
    assert site.deployment("nightly")["version"] == nightly["version"]
    assert site.deployment("pipeline")["updated"] == pipeline["updated"]
    assert len(site.api("POST", "/automations/filter")) == 1
