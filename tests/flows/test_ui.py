"""The Prefect UI in headless Chromium, and the nightly schedule, against a real `finreason up`."""

import json
import re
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
    page.get_by_role("textbox", name="dataset").fill(" sample ")
    with page.expect_response("**/create_flow_run") as created:
        page.get_by_role("button", name="Submit").click()
    run_id = created.value.json()["id"]
    page.goto(f"/v2/runs/flow-run/{run_id}")
    expect(page.get_by_text("smoke pipeline on sample").first).to_be_visible()
    expect(page.get_by_text(re.compile(r"\d of 8 stages done \(\d+%\)")).first).to_be_visible()
    assert site.state(run_id)["type"] == "RUNNING"
    page.goto("about:blank")  # an open page polls the server hard

    assert site.ending(run_id)["type"] == "COMPLETED", site.logs(run_id)
    on_gpu = {run["name"] for run in site.children(run_id) if run["work_pool_name"] == "gpu"}
    assert on_gpu == {"train rmmanr on sample", "train metarulegpt (smoke)"}

    [result] = site.sql("from leaderboard where split = 'test' and dataset = 'sample'")
    page.goto(f"/v2/runs/flow-run/{run_id}?tab=Artifacts")
    expect(page.get_by_text("Completed").first).to_be_visible()
    page.get_by_role("heading", name="leaderboard", exact=True).click()
    row = page.get_by_role("row").filter(has_text=result["model_id"]).filter(has_text="test")
    expect(row).to_contain_text(str(round(result["exe_acc"], 4)))
    page.go_back()
    page.get_by_role("heading", name="leaderboard-chart").click()
    page.wait_for_function("document.querySelector('main img[src^=\"data:\"]')?.naturalWidth > 0")


def test_the_graph_has_an_arrow_into_each_stage_that_needs_another(site, page):
    [run] = site.sql("from runs where flow = 'pipeline'")
    graph = site.api("GET", f"/flow_runs/{run['run_id']}/graph-v2")
    sources = {node["label"] for _, node in graph["nodes"] if not node["parents"]}
    for stage in ("retriever", "train rmmanr", "evaluate", "promote", "train metarulegpt"):
        assert any(stage in node["label"] for _, node in graph["nodes"])
        assert not any(stage in label for label in sources)
    assert "8 of 8 stages done" in site.artifacts(run["run_id"])["stages"]
    # The shipped model's score must not pass for that of the one that was trained.
    assert re.search(r"100.0% of .* standing in for metarule-", site.logs(run["run_id"]))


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


def test_a_form_hides_what_is_not_for_users_and_refuses_a_mistyped_folder(site, page):
    page.goto(f"/v2/deployments/deployment/{site.deployment('train')['id']}/run")
    expect(page.get_by_text("Which system to train.")).to_be_visible()
    expect(page.get_by_text(re.compile("only.train", re.IGNORECASE))).to_have_count(0)
    page.goto("about:blank")
    run_id = site.trigger("pipeline", encoder="/no/such/encoder")
    assert "Set the form's Encoder" in site.ending(run_id)["message"]
    assert site.children(run_id) == []


def test_cancelling_a_run_cancels_its_children_and_says_that_checkpoints_are_kept(site, up):
    run_id = site.trigger("ablate", profile="smoke", seeds=3)

    def training():
        children = site.children(run_id)
        return [c for c in children if (c["work_pool_name"], c["state_type"]) == ("gpu", "RUNNING")]

    site.wait_for(training)
    site.api("POST", f"/flow_runs/{run_id}/set_state", state={"type": "CANCELLING"})
    assert site.ending(run_id)["type"] == "CANCELLED"
    endings = [site.ending(child["id"])["type"] for child in site.children(run_id)]
    assert set(endings) == {"COMPLETED", "CANCELLED"}
    assert "Its checkpoint is kept" in site.logs(run_id)
    for noise in ("Crash detected", "It was stopped", "Failed", "NotReady", "Traceback"):
        assert noise not in site.logs(run_id)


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
