"""The Prefect UI in headless Chromium, and the nightly schedule, against a real `finreason up`."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect, sync_playwright

pytestmark = pytest.mark.e2e


@pytest.fixture(scope="module")
def up(site):
    site.env["PREFECT_SERVER_SERVICES_SCHEDULER_LOOP_SECONDS"] = "10"
    return site.up()


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser
        browser.close()


@pytest.fixture
def page(site, up, browser):
    page = browser.new_page(base_url=site.address)
    page.set_default_timeout(120_000)
    page.route(lambda url: not url.startswith(site.address), lambda route: route.abort())
    yield page
    page.close()


def nightly_runs(site, *states):
    deployment = {"id": {"any_": [site.deployment("nightly")["id"]]}}
    runs = site.api("POST", "/flow_runs/filter", deployments=deployment)
    return [run for run in runs if run["state_type"] in states]


def edit_schedule(site, **changes):
    nightly = site.deployment("nightly")
    path = f"/deployments/{nightly['id']}/schedules/{nightly['schedules'][0]['id']}"
    site.api("PATCH", path, **changes)


def open_form(site, page, deployment):
    page.goto(f"/v2/deployments/deployment/{site.deployment(deployment)['id']}/run")


def submit(page, meanwhile=lambda: None):
    with page.expect_response("**/create_flow_run") as created:
        page.get_by_role("button", name="Submit").click()
        meanwhile()
    assert created.value.status == 201
    return created.value.json()["id"]


def test_the_schedule_fires_and_with_no_model_the_run_says_what_to_do(site, up):
    edit_schedule(site, schedule={"cron": "* * * * *"}, parameters={"profile": "smoke"})
    [run] = site.wait_for(lambda: nightly_runs(site, "RUNNING"))
    edit_schedule(site, schedule={"cron": "0 0 1 1 *"})

    ending = site.ending(run["id"])
    assert run["auto_scheduled"]
    assert ending["type"] == "COMPLETED"
    assert "Run `finreason run`" in ending["message"]


def test_a_form_starts_a_smoke_run_whose_artifacts_can_be_read(site, page):
    open_form(site, page, "pipeline")
    expect(page.get_by_text("smoke takes a minute")).to_be_visible()
    page.get_by_role("button", name="Select profile").click()
    page.get_by_role("option", name="smoke").click()
    page.get_by_role("textbox", name="dataset").fill(" finqa ")
    run_id = submit(page)
    page.goto(f"/v2/runs/flow-run/{run_id}")
    expect(page.get_by_text("smoke pipeline on finqa").first).to_be_visible()
    expect(page.get_by_text("Reload this page").first).to_be_visible()
    expect(page.get_by_text(re.compile(r"\d of \d+ stages done \(\d+%\)")).first).to_be_visible()
    assert site.state(run_id)["type"] == "RUNNING"
    page.goto("about:blank")  # an open page polls the server hard

    assert site.ending(run_id)["type"] == "COMPLETED", site.logs(run_id)
    on_gpu = {run["name"] for run in site.children(run_id) if run["work_pool_name"] == "gpu"}
    assert on_gpu == {
        "train rmmanr on finqa",
        "train metarulegpt (smoke)",
        "train the finder on sample_filings",
    }
    assert site.logs(run_id).startswith("Reload this page")
    assert re.search(r"Queued: [^\n]*train rmmanr \(gpu pool\)", site.logs(run_id))

    [result] = site.sql("from leaderboard where split = 'test' and system = 'rmmanr'")
    page.goto(f"/v2/runs/flow-run/{run_id}?tab=Artifacts")
    expect(page.get_by_text("Completed").first).to_be_visible()
    page.get_by_role("heading", name="leaderboard", exact=True).click()
    row = page.get_by_role("row").filter(has_text=result["model_id"]).filter(has_text="test")
    expect(row).to_contain_text(str(round(result["exe_acc"], 4)))
    page.go_back()
    page.get_by_role("heading", name="leaderboard-chart", exact=True).click()
    page.wait_for_function("document.querySelector('main img[src^=\"data:\"]')?.naturalWidth > 0")


def test_the_graph_has_an_arrow_into_each_stage_that_needs_another(site, up):
    [run] = site.sql("from runs where flow = 'pipeline'")
    graph = site.api("GET", f"/flow_runs/{run['run_id']}/graph-v2")
    sources = {node["label"] for _, node in graph["nodes"] if not node["parents"]}
    for stage in ("retriever", "train rmmanr", "evaluate", "promote", "train metarulegpt"):
        assert any(stage in node["label"] for _, node in graph["nodes"])
        assert not any(stage in label for label in sources)
    assert re.match(r"(\d+) of \1 stages done", site.artifacts(run["run_id"])["stages"])
    # The shipped model's score must not pass for that of the one that was trained.
    assert re.search(r"100.0% of .* standing in for metarule-", site.logs(run["run_id"]))


def test_a_copy_of_a_training_stage_also_scores_its_model(site, page):
    [run] = site.sql("from runs where flow = 'train'")
    page.goto(f"/v2/runs/flow-run/{run['run_id']}")
    page.get_by_role("button", name="Open menu").click()
    page.get_by_text("Copy to new run").click()
    run_id = submit(page)
    page.goto("about:blank")
    assert site.ending(run_id)["type"] == "COMPLETED", site.logs(run_id)
    assert run["model_id"] in site.artifacts(run_id)["leaderboard"]


def test_each_run_is_named_for_its_work_and_shows_its_own_result(site, up):
    for variant in ("manr", "rmnr", "manr"):
        options = {"variant": variant, "profile": "smoke"}
        run_id = site.trigger("train", options=options, split="dev", promote=False)
        assert site.ending(run_id)["type"] == "COMPLETED"
    assert site.api("GET", f"/flow_runs/{run_id}")["name"] == "train manr on finqa"
    steps = json.loads(site.artifacts(run_id)["accuracy-by-steps"])
    assert {row["model_id"].partition("-")[0] for row in steps} == {"manr"}
    assert re.search(r"manr-smoke-\w+ on finqa, dev: [\d.]+% of 30", site.logs(run_id))
    assert site.sql("from leaderboard where system = 'manr' and split = 'test'") == []


def test_each_job_has_a_form_with_only_its_own_fields(site, page):
    open_form(site, page, "train")
    expect(page.get_by_text("Which system to train.")).to_be_visible()
    expect(page.get_by_text(re.compile("only.train", re.IGNORECASE))).to_have_count(0)
    open_form(site, page, "evaluate-arithmetic")
    expect(page.get_by_text("smoke asks a few short problems")).to_be_visible()
    expect(page.get_by_text(re.compile("^(split|shots|facts) "))).to_have_count(0)


def test_a_form_outlasts_a_busy_database_keeps_its_name_and_refuses_a_mistyped_folder(site, page):
    open_form(site, page, "pipeline")
    page.get_by_label("Run Name").fill("Q3 refresh")
    page.get_by_role("textbox", name="encoder").fill("/no/such/encoder")
    with closing(sqlite3.connect(site.home / "prefect/prefect.db", timeout=60)) as database:
        path = f"/deployments/{site.deployment('pipeline')['id']}/create_flow_run"
        database.execute("begin immediate")
        assert site.client.post(path, json={}).status_code == 503  # if the lock lasts too long

        def unlock_soon():
            page.wait_for_timeout(3000)
            database.rollback()

        run_id = submit(page, unlock_soon)
    page.goto("about:blank")
    assert 'Set "encoder" to the folder' in site.ending(run_id)["message"]
    assert site.api("GET", f"/flow_runs/{run_id}")["name"] == "Q3 refresh"
    assert site.children(run_id) == []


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
