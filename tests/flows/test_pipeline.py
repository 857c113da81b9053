"""A first day with finreason: `run`, then `up` on the same home, then a nightly run that fails."""

import json
import socket

import pytest

SMOKE = "run --profile smoke --dataset sample"
TITLES = ("Leaderboard", "Accuracy by steps", "Error types", "Arithmetic accuracy")


@pytest.fixture(scope="module")
def first_run(site):
    result = site.command(SMOKE)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def up(site, first_run):
    return site.up()


def test_run_prints_the_results_that_it_stored(site, first_run):
    for title in TITLES:
        assert title in first_run.stdout
        assert title not in first_run.stderr
    assert "synthetic" in first_run.stdout
    results = site.sql("from leaderboard where system = 'rmmanr'")
    assert {result["split"] for result in results} == {"dev", "test"}
    for result in results:
        assert f"{result['exe_acc']:.4f}" in first_run.stdout
    [champion] = site.sql("from leaderboard where system = 'ranker'")
    assert ("shipped" in champion["model_id"], champion["split"]) == (True, "test")
    assert site.sql("select distinct system, accuracy from arithmetic_accuracy") == [
        {"system": "metarulegpt", "accuracy": 1.0}
    ]


def test_run_is_quiet_and_keeps_to_its_home(site, first_run):
    assert "Traceback" not in first_run.stderr
    assert "prefect" not in first_run.stderr.lower()
    assert (site.home / "prefect/prefect.db").exists()
    assert {path.name for path in site.folder.iterdir() if path.is_dir()} == {
        "home",
        "finqa",
        "gsm8k",
    }


def test_each_stage_is_a_run_under_the_pipeline(site, first_run):
    stages = site.sql(
        "select stage.flow from runs as stage join runs on runs.run_id = stage.parent_run_id"
        " where runs.flow = 'pipeline'"
    )
    assert sorted(stage["flow"] for stage in stages) == [
        *("evaluate", "evaluate", "evaluate", "evaluate-arithmetic", "prepare-data"),
        *("prepare-filings", "promote", "promote", "synthesize-rules", "train", "train-finder"),
        *("train-metarule", "train-retriever"),
    ]


@pytest.mark.e2e
def test_up_shows_the_earlier_run_with_its_tables_and_charts(site, up):
    [first, *_] = site.sql("from runs where flow = 'pipeline'")
    artifacts = site.artifacts(first["run_id"])
    assert {row["split"] for row in json.loads(artifacts["leaderboard"])} == {"dev", "test"}
    assert artifacts["error-types-chart"].startswith("data:image/svg+xml")
    assert {"accuracy-by-steps", "error-types", "arithmetic-accuracy"} <= artifacts.keys()


@pytest.mark.e2e
def test_the_graph_has_an_arrow_from_each_stage_to_those_that_need_it(site, up):
    [run, *_] = site.sql("from runs where flow = 'pipeline'")
    nodes = dict(site.api("GET", f"/flow_runs/{run['run_id']}/graph-v2")["nodes"])
    flows = {key: node["label"].partition(" / ")[0] for key, node in nodes.items()}
    arrows = {(flows[own["id"]], flows[key]) for key in nodes for own in nodes[key]["parents"]}
    assert arrows >= {
        ("prepare-data", "train-retriever"),
        ("train-retriever", "train"),
        ("train", "evaluate"),
        ("evaluate", "promote"),
        ("synthesize-rules", "train-metarule"),
        ("prepare-filings", "train-finder"),
        ("train-finder", "evaluate"),
        ("train-metarule", "evaluate-arithmetic"),
    }


@pytest.mark.e2e
def test_a_rerun_reuses_every_stage(site, first_run, up):
    tables = ("finqa_predictions", "arithmetic_predictions", "training_curves", "data_quality")
    count = " union all ".join(f"select count(*) from {table}" for table in tables)
    before = site.sql(count)
    rerun = site.command(SMOKE, PREFECT_API_URL=f"{site.address}/api")
    assert rerun.stdout == first_run.stdout, rerun.stderr
    assert site.sql(count) == before


@pytest.mark.e2e
def test_the_shipped_model_is_evaluated_before_its_dataset_was_ever_prepared(site, up):
    result = site.command("evaluate", PREFECT_API_URL=f"{site.address}/api")
    assert "Leaderboard: finqa" in result.stdout, result.stderr


@pytest.mark.e2e
def test_several_datasets_are_trained_on_together_and_reported_apart(
    rent_machine, site, tatqa_folder
):
    machine = rent_machine(
        FINREASON_FINQA=str(site.folder / "finqa"), FINREASON_TATQA=str(tatqa_folder)
    )
    result = machine.command("train ranker --profile smoke --dataset tatqa --dataset finqa")
    assert result.returncode == 0, result.stderr
    assert "Leaderboard: finqa" in result.stdout
    assert "Leaderboard: tatqa" in result.stdout
    assert machine.sql("select dataset from models") == [{"dataset": "finqa,tatqa"}]
    scored = machine.sql("select dataset, split, n from leaderboard order by all")
    assert [tuple(row.values()) for row in scored] == [
        ("finqa", "dev", 30),
        ("finqa", "test", 30),
        ("tatqa", "dev", 6),
    ]


@pytest.mark.e2e
def test_bad_input_inside_a_flow_is_one_line_and_status_2(site, up):
    result = site.command("train rmmanr --dataset ../escape", PREFECT_API_URL=f"{site.address}/api")
    assert result.returncode == 2
    assert result.stderr.splitlines()[-1].startswith("Error: '../escape' is not a dataset's name")
    assert "Traceback" not in result.stderr


@pytest.mark.e2e
def test_training_is_on_the_gpu_pool_and_the_rest_on_cpu(site, up):
    deployments = site.api("POST", "/deployments/filter")
    pools = {deployment["name"]: deployment["work_pool_name"] for deployment in deployments}
    assert {name for name, pool in pools.items() if pool != "cpu"} == {
        *("train", "train-metarule", "train-stage", "train-metarule-stage", "train-from-store"),
        *("train-finder", "train-finder-stage"),
        *("evaluate-gpu", "evaluate-prompted-gpu", "evaluate-prompted-arithmetic-gpu"),
    }
    assert pools.keys() >= {
        *("pipeline", "prepare-data", "synthesize-rules", "ablate", "sweep", "score", "answer"),
        *("evaluate", "evaluate-arithmetic", "evaluate-prompted", "evaluate-prompted-arithmetic"),
        *("nightly", "store-facts", "train-concepts", "fetch", "watch-filings"),
    }
    for pool in ("cpu", "gpu"):
        [worker] = site.api("POST", f"/work_pools/{pool}/workers/filter")
        assert worker["status"] == "ONLINE"
    [schedule] = site.deployment("nightly")["schedules"]
    assert schedule["active"]


@pytest.mark.e2e
def test_every_field_of_every_form_has_help_text(site, up):
    for deployment in site.api("POST", "/deployments/filter"):
        assert deployment["description"]
        schema = deployment["parameter_openapi_schema"]
        for name, field in schema["properties"].items():
            assert field.get("description"), (deployment["name"], name)
    profile = site.deployment("pipeline")["parameter_openapi_schema"]["properties"]["profile"]
    assert (profile["default"], profile["enum"][0]) == ("quick", "smoke")


@pytest.mark.e2e
def test_a_second_up_only_says_where_the_first_is(site, up):
    again = site.command(f"up --port {site.port}")
    assert (again.returncode, again.stdout) == (0, f"finreason is already up at {site.address}\n")


def test_a_port_in_use_is_named(site):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        result = site.command(f"up --port {port}", FINREASON_HOME="home/other")
    assert result.returncode == 2
    assert f"Port {port} is in use" in result.stderr


@pytest.mark.e2e
def test_only_this_machine_and_the_ui_itself_can_reach_the_api(site, up):
    listening = {
        connection.laddr.ip
        for process in up.children(recursive=True)
        for connection in process.net_connections()
        if connection.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}

    def status(**headers):
        return site.client.post("/flows/filter", headers=headers).status_code

    assert status(origin=site.address) == 200
    assert status(origin="https://elsewhere.example") == 403
    assert status(host="elsewhere.example", origin="http://elsewhere.example") == 403


@pytest.mark.e2e
def test_a_damaged_champion_fails_the_nightly_run_and_reaches_a_webhook(site, up, webhook):
    send_failures_to(site, webhook.url)
    site.command("models promote rmmanr")
    [champion] = site.sql("from models where is_champion and system = 'rmmanr'")
    weights = next((site.home / "models" / champion["model_id"]).rglob("*.safetensors"))
    weights.write_bytes(weights.read_bytes()[:-1])

    run_id = site.trigger("nightly", profile="smoke")

    assert site.ending(run_id)["type"] == "FAILED"
    [alert] = site.wait_for(lambda: webhook.received)
    assert alert.startswith("The checkpoint in")
    assert f"{weights.name} is missing or has changed" in alert
    assert "Traceback" not in site.logs(run_id)
    # The other check and the report are not lost with it.
    assert {row["accuracy"] for row in site.sql("from nightly_trends")} == {1.0}
    assert champion["model_id"] in (site.home / "report.html").read_text()


@pytest.mark.e2e
def test_ctrl_c_leaves_no_process(site, up):
    assert len(up.children()) == 3
    assert site.interrupt(up) == []
    assert up.returncode == 0
    assert "Traceback" not in up.output()


def send_failures_to(site, url):
    """What docs/operations.md has an operator set up in the UI."""
    block_type = site.api("GET", "/block_types/slug/webhook")["id"]
    of_type = {"block_type_id": {"any_": [block_type]}}
    [schema] = site.api("POST", "/block_schemas/filter", block_schemas=of_type)
    block = site.api(
        "POST",
        "/block_documents/",
        name="alerts",
        data={"url": url},
        block_type_id=block_type,
        block_schema_id=schema["id"],
    )
    action = {"block_document_id": block["id"], "payload": "{{ event.payload.cause }}"}
    site.api(
        "POST",
        "/automations/",
        name="alert",
        trigger={"type": "event", "posture": "Reactive", "expect": ["finreason.nightly.failed"]},
        actions=[{"type": "call-webhook", **action}],
    )
