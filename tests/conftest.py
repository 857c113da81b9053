import gzip
import json
import os
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test gets an empty home, and none of the developer's own sources."""
    monkeypatch.setenv("FINREASON_HOME", str(tmp_path / "home"))
    for name in ("FINREASON_FINQA", "FINREASON_GSM8K", "FINREASON_STORE", "FINREASON_CONTACT"):
        monkeypatch.delenv(name, raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session", autouse=True)
def _no_tatqa(tmp_path_factory):
    """The gate would download it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FINREASON_TATQA", str(tmp_path_factory.mktemp("no-tatqa")))
        yield


@pytest.fixture
def tatqa_folder(tmp_path, monkeypatch):
    """Invented tables in TAT-QA's layout, which FINREASON_TATQA names."""

    def context(n):
        now, before = 1200 + 37 * n, 900 + 11 * n
        asked = [
            (
                "What is the change in Sales from 2018 to 2019?",
                f"{now:,} - {before:,}",
                now - before,
            ),
            ("What is the total of the loans?", f"${n}.5 billion + $2.5 billion", n + 3),
        ]
        table = [
            ["", "Year ended June 30", ""],
            ["", "2019", "2018"],
            ["Sales", f"${now:,}", f"${before:,}"],
            ["Costs", f"({500 + 7 * n})", f"({400 + 3 * n})"],
        ]
        questions = [
            {"uid": f"q{n}-{at}", "question": text, "derivation": formula, "answer": answer}
            | {"answer_type": "arithmetic", "scale": ""}
            for at, (text, formula, answer) in enumerate(asked)
        ]
        return {
            "table": {"uid": f"table{n}", "table": table},
            "paragraphs": [{"text": f"Our loans are of ${n}.5 billion and $2.5 billion."}],
            "questions": [*questions, {"uid": f"q{n}", "answer": ["2019"], "answer_type": "span"}],
        }

    (folder := tmp_path / "tatqa").mkdir()
    for split, numbers in (("train", range(10, 16)), ("dev", range(20, 23))):
        (folder / f"tatqa_dataset_{split}.json").write_text(json.dumps([*map(context, numbers)]))
    monkeypatch.setenv("FINREASON_TATQA", str(folder))
    return folder


_CATALOGUE_REFRESHES = [
    f"finreason.warehouse.{module}.refresh_catalogue" for module in ("writer", "user_sql")
]


@pytest.fixture(scope="session", autouse=True)
def _no_catalogue():
    """Building it is most of what a fresh home costs, and only analysts' own tools read it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in _CATALOGUE_REFRESHES:
            patch.setattr(name, lambda: None)
        yield


@pytest.fixture
def catalogue(monkeypatch):
    """Runs and queries keep warehouse.duckdb up to date, as they do outside the tests."""
    from finreason.warehouse.catalogue import refresh_catalogue

    for name in _CATALOGUE_REFRESHES:
        monkeypatch.setattr(name, refresh_catalogue)


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets, which are never part of the repository."""
    folder = os.environ.get("FINREASON_TEST_DATA")
    if not folder:
        pytest.skip("FINREASON_TEST_DATA does not name a folder of public data sets")
    return Path(folder)


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Call it for the folder that `fill` fills, once for all of xdist's workers. Only read it.

    Meanwhile the home is `home` in that folder.
    """
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared

    def make(name, fill):
        folder = shared / name
        with FileLock(shared / f"{name}.lock"), pytest.MonkeyPatch.context() as patch:
            if not (folder / "done").exists():
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                patch.setenv("FINREASON_HOME", str(folder / "home"))
                fill(folder)
                (folder / "done").touch()
        return folder

    return make


def _train_ranker(dataset):
    from finreason.models.job import Job
    from finreason.models.profiles import TrainingOptions

    job = Job(dataset, TrainingOptions(variant="ranker", profile="smoke"))
    job.run()
    return job.folder


@pytest.fixture(scope="session")
def ranker_folder(made_once):
    """A real checkpoint that trains in seconds, and answers the plainest questions."""
    from finreason.rules.questions.sample import sample_dataset

    def fill(_folder):
        _train_ranker(sample_dataset(0, {"train": 200, "dev": 30, "test": 1}))

    return next(made_once("ranker", fill).glob("home/models/ranker-*"))


@pytest.fixture(scope="session")
def _prepared(made_once):
    """A FinQA-layout `source`, a `home` in which it is prepared, and a `weak` model."""
    from finreason.rules.questions.sample import sample_dataset
    from finreason.sources.finqa import write_examples
    from finreason.stages.data.datasets import prepare_dataset
    from finreason.warehouse.writer import record_run

    def fill(folder):
        (folder / "source").mkdir()
        dataset = sample_dataset(0, {"train": 15, "dev": 30, "test": 1})
        for split, examples in dataset.splits.items():
            write_examples(folder / "source" / f"{split}.json", examples)
        with record_run("prepare-data") as run:
            prepare_dataset(run, "finqa", str(folder / "source"))
        _train_ranker(dataset).rename(folder / "weak")

    return made_once("prepared", fill)


_PREDICTED = {}


@pytest.fixture
def _predictions_made_once(monkeypatch):
    """The gate's tests put the same questions to the same three checkpoints again and again."""
    from finreason.models.predictor import Predictor

    def predict_once(model, questions, *more, predict=Predictor.predict, **named):
        key = model.manifest.model_hash, tuple(questions), more, repr(named)
        if key not in _PREDICTED:
            _PREDICTED[key] = predict(model, questions, *more, **named)
        return list(_PREDICTED[key])

    monkeypatch.setattr(Predictor, "predict", predict_once)


@pytest.fixture
def store_model(_prepared, _predictions_made_once, ranker_folder, home):
    """Prepares a small `finqa`. Call it to store a real model, strong or weak, under any labels."""
    from finreason.models.checkpoint import MANIFEST, read_manifest

    shutil.copytree(_prepared / "home", home)

    def store(model_id, *, strong, **labels):
        folder = home / "models" / model_id
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(ranker_folder if strong else _prepared / "weak", folder)
        labels = {"model_id": model_id, "dataset": "finqa", "profile": "quick"} | labels
        manifest = read_manifest(folder).model_copy(update=labels)
        (folder / MANIFEST).write_text(manifest.model_dump_json())
        return folder

    return store


class S3Server:
    """moto's server, on loopback. It hangs up halfway through uploads to keys with `cut_off`."""

    def __init__(self):
        from moto.server import create_backend_app
        from werkzeug.serving import make_server

        self.cut_off, self.cuts = None, 0
        self.requests, self.cuts_downloads = [], False  # if set, every other one
        self._app = create_backend_app("s3")
        self.server = make_server("127.0.0.1", 0, self, threaded=True)
        self.env = {
            "FINREASON_STORE": "s3://models/team",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.server.port}",
            "AWS_ACCESS_KEY_ID": "dummy-key-id",
            "AWS_SECRET_ACCESS_KEY": "dummy-secret-key",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_MAX_ATTEMPTS": "1",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }

    def __call__(self, request, start_response):
        self.requests.append(request)
        if self.cuts_downloads and "HTTP_RANGE" in request and len(self.requests) % 2:
            request["werkzeug.socket"].sendall(b"HTTP/1.1 206 OK\r\nContent-Length: 9\r\n\r\nhalf")
            request["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            self.cuts += 1
            raise ConnectionResetError
        is_upload = request["REQUEST_METHOD"] == "PUT"
        if is_upload and self.cut_off and self.cut_off in request["PATH_INFO"]:
            request["wsgi.input"].read(int(request.get("CONTENT_LENGTH") or 2) // 2)
            request["werkzeug.socket"].shutdown(socket.SHUT_RDWR)
            self.cuts += 1
            raise ConnectionResetError
        return self._app(request, start_response)

    def objects(self, prefix=""):
        from moto.s3.models import s3_backends

        bucket = s3_backends["123456789012"]["aws"].get_bucket("models")
        keys = [key for key in list(bucket.keys) if key.startswith(f"team/{prefix}")]
        return {key.removeprefix("team/"): bucket.keys[key].value for key in keys}


@pytest.fixture(scope="module")
def s3():
    from moto.s3.models import s3_backends

    s3, backend = S3Server(), s3_backends["123456789012"]["aws"]
    backend.create_bucket("models", "us-east-1")
    threading.Thread(target=s3.server.serve_forever, daemon=True).start()
    yield s3
    s3.server.shutdown()
    backend.reset()


class EdgarStandIn(BaseHTTPRequestHandler):
    """EDGAR's three services on loopback, for one invented company, or from `folder`'s replies."""

    def do_GET(self):
        edgar = self.server
        edgar.requests.append((self.path, self.headers["User-Agent"]))
        body = edgar.reply(self.path.rpartition("/")[2])
        self.send_response(404 if body is None else edgar.status)
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *_):
        pass


class EdgarServer(ThreadingHTTPServer):
    CIK = 4242
    COLUMNS = ("form", "reportDate", "filingDate", "accessionNumber", "primaryDocument")

    def __init__(self):
        super().__init__(("127.0.0.1", 0), EdgarStandIn)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.status, self.page_size, self.folder = [], 200, 1000, None
        self._filings, self._documents = [], {}

    def add(self, form, period_end, filed, document):
        """The newest filing. `document` is its bytes, or the name of one of Tarn's reports."""
        from markdown_it import MarkdownIt

        if isinstance(document, str):
            text = (Path(__file__).parent / f"ask/tables/tarn/{document}.md").read_text()
            document = MarkdownIt().enable("table").render(text).encode()
        number = len(self._filings)
        self._filings.insert(0, (form, period_end, filed, f"42-25-{number}", f"d{number}.htm"))
        self._documents[f"d{number}.htm"] = document

    def reply(self, name):
        if self.folder:
            path = self.folder / f"{name}.gz"
            return gzip.decompress(path.read_bytes()) if path.exists() else None
        starts = range(0, len(self._filings) or 1, self.page_size)
        rows = [self._filings[start : start + self.page_size] for start in starts]
        recent, *older = [
            {column: [row[place] for row in page] for place, column in enumerate(self.COLUMNS)}
            for page in rows
        ]
        pages = {
            f"CIK{self.CIK:010}-submissions-{n:03}.json": own for n, own in enumerate(older, 1)
        }
        files = [{"name": name, "filingTo": own["filingDate"][0]} for name, own in pages.items()]
        replies = pages | {
            "company_tickers.json": {"0": {"cik_str": self.CIK, "ticker": "TARN"}},
            f"CIK{self.CIK:010}.json": {"filings": {"recent": recent, "files": files}},
        }
        return json.dumps(replies[name]).encode() if name in replies else self._documents.get(name)


@pytest.fixture
def edgar(monkeypatch):
    with EdgarServer() as server:
        monkeypatch.setenv("FINREASON_EDGAR", server.address)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
