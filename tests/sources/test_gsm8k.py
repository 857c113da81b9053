import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from finreason.core.errors import InputError, UnavailableError
from finreason.core.files import file_hash
from finreason.sources import gsm8k

ANSWER = "She has 48/2 = <<48/2=24>>24 clips, and a third is <<+1/3=.33>>.33\n#### 24"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "test.jsonl").write_text(json.dumps({"question": "?", "answer": ANSWER}) + "\n")
    return tmp_path


@pytest.fixture
def pinned(folder, monkeypatch):
    """A local server in place of the pinned URL."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setattr(gsm8k, "PINNED_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(gsm8k, "CHECKSUMS", {"test.jsonl": file_hash(folder / "test.jsonl")})
        yield server
        server.shutdown()


def test_formulas_are_downloaded_and_worked_exactly(pinned):
    assert gsm8k.load_gsm8k() == [("gsm8k", 2, "48/2", "24"), ("gsm8k", 1, "+1/3", "0.33333")]


def test_it_is_skipped_with_a_notice_when_it_cannot_be_had(pinned, folder, caplog):
    assert gsm8k.load_gsm8k(may_download=False) == []
    (folder / "test.jsonl").unlink()
    assert gsm8k.load_gsm8k() == []
    assert "FINREASON_GSM8K" in caplog.text


def test_a_mirror_that_is_set_but_down_is_an_error(pinned, monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", lambda self: self.send_error(403))
    monkeypatch.setenv("FINREASON_GSM8K", gsm8k.PINNED_URL)
    with pytest.raises(UnavailableError, match="403"):
        gsm8k.load_gsm8k()


@pytest.mark.parametrize(
    "answer", ["no notes", "<<1/0=0>>", "<<2**9=512>>", "<<x+1=2>>", "<<1,2=3>>"]
)
def test_a_folder_with_other_content_is_an_error(folder, monkeypatch, answer):
    (folder / "test.jsonl").write_text(json.dumps({"answer": answer}))
    monkeypatch.setenv("FINREASON_GSM8K", str(folder))
    with pytest.raises(InputError, match="FINREASON_GSM8K"):
        gsm8k.load_gsm8k()


def test_the_real_file_has_4282_formulas(real_data, monkeypatch):
    monkeypatch.setenv("FINREASON_GSM8K", str(real_data / "gsm8k"))
    assert file_hash(real_data / "gsm8k" / "test.jsonl") == gsm8k.CHECKSUMS["test.jsonl"]
    assert len(gsm8k.load_gsm8k()) == 4282
