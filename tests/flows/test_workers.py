"""Two `gpu` workers that join a password-protected server, with Prefect on PostgreSQL."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx
import pytest
from safetensors import safe_open

from finreason.server.connection import VERSION_HEADER

pytestmark = pytest.mark.e2e

PASSWORD = "operator:not-a-secret"
EXAMPLES = Path(__file__).parents[2] / "docs/examples"


@pytest.fixture(scope="module")
def database(site):
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
    if not any(found):
        pytest.fail("These tests need PostgreSQL's server programs.")
    programs = Path(next(filter(None, found))).parent
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
    port = site.free_port()
    with tempfile.TemporaryDirectory() as folder:

        def postgres(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        if user:
            shutil.chown(folder, user)
        postgres("initdb", "--username=prefect", "--auth=trust", "--encoding=UTF8", "--no-sync")
        postgres("pg_ctl", "start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F")
        yield f"postgresql+asyncpg://prefect@127.0.0.1:{port}/postgres"
        site.close()
        postgres("pg_ctl", "stop", "-m", "fast")


@pytest.fixture(scope="module")
def workers(site, database):
    """The `gpu` workers. Like other hosts, they are given only the home, address and password."""
    plain = site.env
    site.env = plain | {
        "PREFECT_SERVER_DATABASE_CONNECTION_URL": database,
        "PREFECT_SERVER_API_AUTH_STRING": PASSWORD,
    }
    site.up("--no-gpu-worker")
    site.env = plain | {"PREFECT_API_AUTH_STRING": PASSWORD}
    site.client.auth = tuple(PASSWORD.split(":"))
    join = f"worker --pool gpu --server {site.address}"
    started = [site.start(join, "Working for the gpu pool") for _ in range(2)]
    assert site.ending(site.trigger("prepare-data"))["type"] == "COMPLETED"
    return started


def test_the_server_wants_its_password_and_its_home(site, workers):
    assert not (site.home / "prefect/prefect.db").exists()
    assert httpx.post(f"{site.address}/api/flows/filter", trust_env=False).status_code == 401
    join = f"worker --pool gpu --server {site.address}"
    wrong = site.command(join, PREFECT_API_AUTH_STRING="operator:wrong")
    assert (wrong.returncode, "wants a password" in wrong.stderr) == (2, True)
    elsewhere = site.command(join, FINREASON_HOME="elsewhere")
    assert (elsewhere.returncode, "is not the home folder" in elsewhere.stderr) == (2, True)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        absent = site.command(
            f"worker --pool gpu --server http://127.0.0.1:{silent.getsockname()[1]}"
        )
    assert (absent.returncode, "Start one with `finreason up`" in absent.stderr) == (1, True)


@pytest.fixture
def proxy(site):
    """In front of the server. It passes no WebSocket, and names the `.version` that it is given."""

    class Forwarder(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {"content-type": "application/json"}
            url = site.address + self.path
            reply = site.client.request(self.command, url, content=body, headers=headers)
            self.send_response(reply.status_code)
            self.send_header(VERSION_HEADER, server.version or reply.headers[VERSION_HEADER])
            self.end_headers()
            self.wfile.write(reply.content)

        def do_POST(self):
            self.do_GET()

    with ThreadingHTTPServer(("127.0.0.1", 0), Forwarder) as server:
        server.version, server.url = None, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_worker_refuses_a_proxy_without_websockets_and_another_version(site, workers, proxy):
    join = f"worker --pool gpu --server {proxy.url}"
    refusal = site.command(join)
    assert (refusal.returncode, "No WebSocket reaches" in refusal.stderr) == (1, True)
    checks = site.command("doctor", PREFECT_API_URL=f"{proxy.url}/api")
    assert (checks.returncode, "No WebSocket reaches" in checks.stdout) == (1, True)
    proxy.version = "9.0.0"
    refusal = site.command(join)
    assert (refusal.returncode, "has finreason 9.0.0" in refusal.stderr) == (2, True)


def test_an_ablation_is_spread_over_both_workers_and_scored_on_dev(site, workers):
    run_id = site.trigger("ablate", profile="smoke", seeds=1)

    site.wait_for(lambda: all(map(is_busy, workers)))
    assert site.ending(run_id)["type"] == "COMPLETED", site.logs(run_id)
    cells = [run for run in site.children(run_id) if run["work_pool_name"] == "gpu"]
    results = site.sql("select distinct model_id, split from leaderboard")
    assert [result["split"] for result in results] == ["dev"] * len(cells)
    studies = {row["study"] for row in json.loads(site.artifacts(run_id)["ablations"])}
    assert {"variant", "recall", "heads"} <= studies

    again = site.command("ablate --profile smoke --seeds 1", PREFECT_API_URL=f"{site.address}/api")
    assert again.stderr.count("its data and recipe are unchanged") == len(cells)
    assert "Ablations" in again.stdout


def test_evaluate_takes_gold_facts_and_metarulegpt_as_the_solver(site, workers):
    line = "evaluate --model manr --split test --facts gold --solver metarule"
    result = site.command(line, PREFECT_API_URL=f"{site.address}/api")
    assert "gold facts" in result.stdout, result.stderr
    stored = site.sql("select system, facts, solver from leaderboard where split = 'test'")
    assert stored == [{"system": "manr", "facts": "gold", "solver": "metarule"}]


def test_files_in_the_home_are_scored_and_answered(site, workers):
    gold = json.loads((site.folder / "finqa/dev.json").read_text())
    half = [{"id": row["id"], "predicted": row["qa"]["program"]} for row in gold[::2]]
    (site.home / "half.json").write_text(json.dumps(half))
    question = {"report": str(EXAMPLES / "brenner-segments.csv"), "question": "what was the total?"}
    (site.home / "questions.json").write_text(json.dumps([question]))

    scoring = site.trigger("score", predictions="half.json", name="half")
    answering = site.trigger("answer", questions="questions.json", model="rmmanr")

    assert [site.ending(run)["type"] for run in (scoring, answering)] == ["COMPLETED"] * 2
    assert site.sql("select exe_acc from leaderboard where system = 'half'") == [{"exe_acc": 0.5}]
    assert json.loads(site.artifacts(scoring)["score"])[0]["missing"] == len(half)
    [answer] = site.sql("from answers where run_id = ?", answering)
    assert answer["question"] == question["question"]


def test_a_model_with_code_of_its_own_is_not_run_and_the_parent_fails_with_its_child(site, workers):
    model, proof = site.folder / "custom-model", site.folder / "code-was-run"
    model.mkdir()
    classes = dict.fromkeys(["AutoConfig", "AutoModel", "AutoModelForCausalLM"], "custom.Custom")
    (model / "config.json").write_text(json.dumps({"model_type": "custom", "auto_map": classes}))
    (model / "custom.py").write_text(f"open({str(proof)!r}, 'w').close()\n")

    parent = site.trigger("pipeline", profile="smoke", encoder=str(model))
    language_model = site.trigger("evaluate-prompted-arithmetic", model=f"llm:{model}")

    assert [site.ending(run)["type"] for run in (parent, language_model)] == ["FAILED"] * 2
    assert "The stage `train rmmanr` failed" in site.state(parent)["message"]
    assert any(run["name"].startswith("evaluate metarule") for run in site.children(parent))
    assert str(model) in site.state(language_model)["message"]
    assert not proof.exists()


def test_training_outlives_a_cancellation_and_a_killed_worker(site, workers):
    options = {"profile": "smoke", "epochs": 100, "seed": 7}
    run_id = site.trigger("train", options=options, split="dev", promote=False)
    state_file = site.wait_for(
        lambda: next(site.home.glob("training/rmmanr*/state.safetensors"), None)
    )
    site.set_state(run_id, "CANCELLING")
    assert site.ending(run_id)["type"] == "CANCELLED"
    at_cancellation = saved_curve(state_file)

    site.set_state(run_id, "SCHEDULED")
    site.wait_for(lambda: len(saved_curve(state_file)) > len(at_cancellation))
    [busy] = filter(is_busy, workers)
    for process in [*busy.children(recursive=True), busy]:
        process.kill()
    ending = site.ending(run_id)
    assert (ending["type"], "heartbeats stopped" in ending["message"]) == ("CRASHED", True)
    at_crash = saved_curve(state_file)

    site.set_state(run_id, "SCHEDULED")
    assert site.ending(run_id)["type"] == "COMPLETED"
    curve = site.sql("select seconds from training_curves where run_id = ? order by epoch", run_id)
    assert len(curve) == options["epochs"] > len(at_crash)
    # Timings never repeat, so these epochs were not trained again.
    for saved in (at_cancellation, at_crash):
        assert [point["seconds"] for point in curve[: len(saved)]] == saved


def test_stopping_a_worker_reports_its_run_and_leaves_no_process(site, workers):
    [worker] = [worker for worker in workers if worker.poll() is None]
    run_id = site.trigger("train", options={"profile": "smoke", "epochs": 999})
    site.wait_for(lambda: any(site.home.glob("training/rmmanr*/state.safetensors")))
    assert site.interrupt(worker) == []
    assert site.state(run_id)["type"] == "CRASHED"


def is_busy(worker):
    return len(worker.children(recursive=True)) > 1


def saved_curve(state_file):
    with safe_open(state_file, "numpy") as file:
        return [point[-1] for point in json.loads(file.metadata()["position"])["curve"]]
