"""Real finreason processes, with a home of their own, driven as a user would drive them."""

import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
import psutil
import pytest

from finreason.rules.questions.sample import sample_dataset
from finreason.sources.finqa import write_examples
from finreason.warehouse.reader import fetch

FINREASON = str(Path(sys.executable).with_name("finreason"))
FINAL_STATES = ("COMPLETED", "FAILED", "CRASHED", "CANCELLED")
PATIENCE = 900  # seconds; only a test that has hung gets near it


class Site:
    """One installation: its home folder, its environment, and the API of its server."""

    _deployed = None  # Prefect's database as the first `up` left it, which later ones start from

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        self.port = self.free_port()
        self.address = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=f"{self.address}/api", timeout=120, trust_env=False)
        self._started = []
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("PREFECT_", "FINREASON_", "AWS_"))
        }
        # The paths are relative, as workers must cope with. Nothing is left to be downloaded.
        self.env = inherited | {
            "FINREASON_HOME": "home",
            "FINREASON_FINQA": "finqa",
            "FINREASON_GSM8K": "gsm8k",
            "FINREASON_TATQA": "absent",
            "HF_HUB_OFFLINE": "1",
            "OMP_NUM_THREADS": "1",
            "COLUMNS": "120",
        }
        for name in ("finqa", "gsm8k"):
            (folder / name).mkdir()
        (folder / "gsm8k/test.jsonl").write_text('{"answer": "She has <<3*4=12>>12."}\n')
        small = sample_dataset(sizes={"train": 120, "dev": 30, "test": 30})
        for split, examples in small.splits.items():
            write_examples(folder / "finqa" / f"{split}.json", examples)

    @staticmethod
    def free_port():
        with socket.create_server(("127.0.0.1", 0)) as server:
            return server.getsockname()[1]

    @staticmethod
    def wait_for(condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert time.monotonic() < deadline, "waited too long"
            time.sleep(0.5)
        return result

    def command(self, line, **env):
        return subprocess.run(
            [FINREASON, *line.split()],
            cwd=self.folder,
            env=self.env | env,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def start(self, line, ready):
        """Start a lasting command, and wait until it prints `ready`. `.output()` is its output."""
        log = self.folder / f"output-{len(self._started)}.txt"
        with log.open("w") as file:
            process = psutil.Popen(
                [FINREASON, *line.split()], cwd=self.folder, env=self.env, stdout=file, stderr=file
            )
        self._started.append(process)
        self.wait_for(lambda: ready in log.read_text() or process.poll() is not None)
        assert ready in log.read_text(), log.read_text()
        process.output = log.read_text
        return process

    def up(self, flags=""):
        database = self.home / "prefect/prefect.db"
        is_new = not (database.exists() or "PREFECT_SERVER_DATABASE_CONNECTION_URL" in self.env)
        if is_new and Site._deployed:
            database.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Site._deployed, database)
        up = self.start(f"up --port {self.port} {flags}", f"is up at {self.address}")
        if is_new and not Site._deployed:
            Site._deployed = self.folder.parent / "deployed.db"
            with closing(sqlite3.connect(database)) as connection:
                connection.execute("vacuum into ?", [str(Site._deployed)])
        return up

    @staticmethod
    def interrupt(process):
        """Press Ctrl-C. Returns the command's descendants that are still alive afterwards."""
        family = process.children(recursive=True)
        process.send_signal(signal.SIGINT)
        process.wait(PATIENCE)
        return [member for member in family if member.is_running()]

    def close(self):
        for process in reversed(self._started):
            if process.poll() is None:
                self.interrupt(process)
        self.client.close()

    def sql(self, query, *parameters):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("FINREASON_HOME", str(self.home))
            return fetch(query, parameters)

    def api(self, method, path, **body):
        def attempt():
            response = self.client.request(method, path, json=body or None)
            return response.status_code != 503 and response  # SQLite is busy: ask again

        response = self.wait_for(attempt)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def deployment(self, name):
        return self.api("GET", f"/deployments/name/{name}/{name}")

    def trigger(self, deployment, **parameters):
        path = f"/deployments/{self.deployment(deployment)['id']}/create_flow_run"
        return self.api("POST", path, parameters=parameters)["id"]

    def state(self, run_id):
        return self.api("GET", f"/flow_runs/{run_id}")["state"]

    def set_state(self, run_id, kind, force=False, **details):
        """What the UI's Cancel, Pause and Retry buttons send."""
        state = {"type": kind, **details}
        result = self.api("POST", f"/flow_runs/{run_id}/set_state", state=state, force=force)
        assert result["status"] == "ACCEPT", result

    def ending(self, run_id):
        self.wait_for(lambda: self.state(run_id)["type"] in FINAL_STATES)
        return self.state(run_id)

    def children(self, run_id):
        parent = {"parent_flow_run_id": {"any_": [run_id]}}
        return self.api("POST", "/flow_runs/filter", flow_runs=parent)

    def logs(self, run_id):
        logs = self.api("POST", "/logs/filter", logs={"flow_run_id": {"any_": [run_id]}})
        return "\n".join(log["message"] for log in logs)

    def artifacts(self, run_id):
        run = {"flow_run_id": {"any_": [run_id]}}
        found = self.api("POST", "/artifacts/filter", artifacts=run)
        return {artifact["key"]: artifact["data"] for artifact in found}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Shared by a module's tests, which follow on from each other: Prefect is slow to start."""
    site = Site(tmp_path_factory.mktemp("site"))
    yield site
    site.close()


@pytest.fixture(scope="module")
def rent_machine(tmp_path_factory):
    """Call it for another installation, with an empty home and no data."""
    machines = []

    def rent(**env):
        machines.append(machine := Site(tmp_path_factory.mktemp("rented")))
        for name in ("finqa", "gsm8k"):
            shutil.rmtree(machine.folder / name)
        machine.env |= env
        return machine

    yield rent
    for machine in machines:
        machine.close()


@pytest.fixture
def webhook():
    """A local web server; `.received` lists the bodies that were posted to `.url`."""

    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            server.received.append(body.decode())
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.received, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
