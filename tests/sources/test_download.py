import gzip
import hashlib
import socket
import ssl
import threading
import time
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from finreason.core.context import run_context
from finreason.core.errors import FinreasonError, InputError, UnavailableError
from finreason.core.text import read_unpacked
from finreason.rules.questions.sample import sample_dataset
from finreason.sources import finqa, tatqa, transfer
from finreason.sources.download import fetch_files
from finreason.stages.data.datasets import prepare_dataset
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

BODY = b"[" + b"1, " * 100_000 + b"1]"
CHECKSUMS = {"a.json": hashlib.sha256(BODY).hexdigest()}


class Handler(BaseHTTPRequestHandler):
    """Serves `server.files`, after first playing each fault in `server.faults`."""

    def do_GET(self):
        name = self.path.removeprefix("/data/")
        self.server.requests.append(name)
        fault = self.server.faults[name].pop(0) if self.server.faults[name] else None
        if fault == "busy":
            self.send_response(429)
            self.send_header("Retry-After", "7")
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        if isinstance(fault, int) or name not in self.server.files:
            self.send_error(fault or 404)
            return
        body = self.server.files[name]
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(time, "sleep", lambda _: None)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.faults, server.requests = {"a.json": BODY}, defaultdict(list), []
        server.url = f"http://127.0.0.1:{server.server_port}/data"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def cached_files(home):
    return [path for path in home.rglob("*") if path.is_file()]


def test_a_pinned_file_is_downloaded_once_with_progress(server):
    shown = []
    with run_context(progress=lambda *step: shown.append(step)):
        first = fetch_files("set", server.url, CHECKSUMS)
    assert fetch_files("set", server.url, CHECKSUMS) == first
    assert first["a.json"].read_bytes() == BODY
    assert server.requests == ["a.json"]
    assert shown[-1] == ("Downloading a.json", len(BODY), len(BODY))


@pytest.mark.parametrize("faults", [[503], ["cut"], [429, "cut", 500]])
def test_passing_faults_are_retried(server, faults):
    server.faults["a.json"] = list(faults)
    assert fetch_files("set", server.url, CHECKSUMS)["a.json"].read_bytes() == BODY
    assert len(server.requests) == len(faults) + 1


@pytest.mark.parametrize(
    ("fault", "cause", "attempts"),
    [("cut", "was cut", 4), (503, "503", 4), (404, "404", 1), (403, "403", 1)],
)
def test_a_lasting_fault_is_named_and_leaves_nothing_cached(server, home, fault, cause, attempts):
    server.faults["a.json"] = [fault] * attempts
    with pytest.raises(UnavailableError, match=cause):
        fetch_files("set", server.url, CHECKSUMS)
    assert (cached_files(home), len(server.requests)) == ([], attempts)


def test_wrong_bytes_are_refused(server, home):
    server.files["a.json"] = b"[]"
    with pytest.raises(UnavailableError, match="checksum"):
        fetch_files("set", server.url, CHECKSUMS)
    assert cached_files(home) == []


def test_a_damaged_cache_is_downloaded_again(server):
    fetch_files("set", server.url, CHECKSUMS)["a.json"].write_bytes(b"[")
    assert fetch_files("set", server.url, CHECKSUMS)["a.json"].read_bytes() == BODY


def test_a_mirror_may_serve_other_bytes_gzipped_and_its_changes_are_noticed(server):
    for content in (b"[1]", b"[2]"):
        server.files = {"a.json.gz": gzip.compress(content)}
        files = fetch_files("set", server.url, CHECKSUMS, source=f"{server.url}/")
        assert read_unpacked(files["a.json"]) == content


def test_a_mirror_without_the_file_is_named_without_its_password(server):
    mirror = server.url.replace("//", "//me:secret@")
    with pytest.raises(InputError, match=r"neither b\.json nor b\.json\.gz") as refusal:
        fetch_files("set", server.url, {"b.json": ""}, source=mirror)
    assert "secret" not in str(refusal.value)


def test_a_host_that_never_answers_is_given_up_on(server, monkeypatch):
    monkeypatch.setattr(transfer, "READ_SECONDS", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(UnavailableError, match="cannot be reached"):
            fetch_files("set", url, CHECKSUMS)


def test_oversized_and_damaged_files_are_refused(server, tmp_path, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="is over"):
        fetch_files("set", server.url, CHECKSUMS)
    for content, cause in ((gzip.compress(BODY), "limit"), (gzip.compress(b"[1]")[:-6], "damaged")):
        (tmp_path / "a.gz").write_bytes(content)
        with pytest.raises(InputError, match=cause):
            read_unpacked(tmp_path / "a.gz", 10_000)


def test_the_pinned_download_is_recorded_as_official(server, tmp_path, monkeypatch):
    for split, examples in sample_dataset(sizes={"train": 4, "dev": 2, "test": 2}).splits.items():
        finqa.write_examples(tmp_path / "split.json", examples)
        body = server.files[f"{split}.json"] = (tmp_path / "split.json").read_bytes()
        monkeypatch.setitem(finqa.CHECKSUMS, f"{split}.json", hashlib.sha256(body).hexdigest())
    monkeypatch.setattr(finqa, "PINNED_URL", server.url)
    with record_run("prepare-data") as run:
        dataset = prepare_dataset(run, "auto")
    assert fetch("SELECT dataset, data_hash, data_is_official FROM runs") == [
        {"dataset": "finqa", "data_hash": dataset.content_hash, "data_is_official": True}
    ]


def test_a_busy_server_is_given_the_time_that_it_asks_for(server, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    server.faults["a.json"] = ["busy"]
    assert fetch_files("set", server.url, CHECKSUMS)["a.json"].read_bytes() == BODY
    assert waits == [7]


def test_a_bad_certificate_is_named_and_sample_does_not_stand_in(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(finqa, "PINNED_URL", f"https://127.0.0.1:{server.server_port}")
        with pytest.raises(FinreasonError, match="certificate"), record_run("prepare-data") as run:
            prepare_dataset(run, "auto")
        server.shutdown()


def test_a_socks_proxy_carries_the_download(server, monkeypatch):
    def relay(listener):
        client, _ = listener.accept()
        with client, socket.create_connection(("127.0.0.1", server.server_port)) as origin:
            for reply in (b"\5\0", b"\5\0\0\1" + bytes(6)):  # no password; connected
                client.recv(512)
                client.sendall(reply)
            origin.sendall(client.recv(4096))
            while chunk := origin.recv(2**16):
                client.sendall(chunk)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=relay, args=[listener], daemon=True)
        thread.start()
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "")
        monkeypatch.setenv("http_proxy", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        files = fetch_files("set", "", CHECKSUMS, source=server.url)
        thread.join(60)
    assert (files["a.json"].read_bytes(), thread.is_alive()) == (BODY, False)


def test_tatqa_is_pinned_by_its_git_blobs(server, monkeypatch):
    monkeypatch.setattr(tatqa, "PINNED_URL", server.url)
    # As `git hash-object` gives it for an empty file.
    monkeypatch.setattr(tatqa, "GIT_BLOBS", {"dev": "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391"})
    server.files["tatqa_dataset_dev.json"] = b"[]"
    with pytest.raises(UnavailableError, match="pinned checksum"):
        tatqa.fetch_tatqa(None)

    server.files["tatqa_dataset_dev.json"] = b""
    path = tatqa.fetch_tatqa(None)["dev"]
    assert tatqa.fetch_tatqa(None) == {"dev": path}
    assert len(server.requests) == 2
    path.write_text("damaged")
    assert tatqa.fetch_tatqa(None)["dev"].read_bytes() == b""
