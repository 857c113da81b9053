import gzip
import io
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import openpyxl
import pytest
from starlette.testclient import TestClient

from finreason.core.errors import InputError
from finreason.documents import reading
from finreason.registry.datasets import load_report_dataset
from finreason.registry.filings import ReportFile
from finreason.rules.queries.measures import standard_measures
from finreason.workbench import api, files
from finreason.workbench.actions import ReadingOptions, Workbench
from finreason.workbench.app import make_app
from finreason.workbench.isolated import in_own_process

TESTS = Path(__file__).parents[1]
ULTA = TESTS / "documents/excerpts/ulta-release-2022.pdf"
ADDRESS = "http://127.0.0.1:4300"


@pytest.fixture
def tarn(tmp_path):
    path = Path(shutil.copy(TESTS / "ask/tables/tarn/10-k-2024.md", tmp_path))
    ReportFile(path).filing()  # which spares each test a process
    return path


@pytest.fixture
def client(tarn, tmp_path):
    app = make_app(Workbench(standard_measures(), ReadingOptions()), [tarn], tmp_path)
    with TestClient(app, ADDRESS) as client:
        client.tarn = client.get("/api/files").json()["files"][0]["id"]
        yield client


def post(client, name, **body):
    return client.post(f"/api/{name}", json={"files": [client.tarn]} | body)


def upload(client, name, content):
    return client.post("/api/files", params={"name": name}, content=content)


def test_an_operand_opens_its_table_as_printed_and_a_follow_up_is_understood(client):
    answer = post(client, "ask", question="What was the operating margin in 2024?").json()
    assert (answer["formula"], answer["reading"] is not None) == ("477 / 2300", True)
    evidence = client.get(f"/api/files/{client.tarn}/facts/{answer['operands'][0]['fact']}").json()
    [row] = (own for own in evidence["table"]["rows"] if own["label"] == "Operating income")
    assert [own["text"] for own in row["cells"]] == ["477", "400"]
    assert row["cells"][0]["figure"]["fact"] == evidence["fact"]
    assert "December 31, 2024" in evidence["table"]["headings"][1][-1]
    earlier = post(client, "ask", question="and the year before?", earlier=[answer["query"]])
    assert earlier.json()["value"] == 0.2


def test_a_picked_figure_is_saved_as_a_correction_but_not_for_a_follow_up(client):
    [found, *_] = post(client, "figures", words="research and development").json()["figures"]
    figure = {"file": client.tarn, "fact": found["fact"]}
    answer = post(client, "pick", figure=figure, query='growth("lab work")').json()
    saved = post(
        client, "corrections", question="How fast did lab work grow?", query=answer["query"]
    )
    assert (saved.status_code, saved.json()) == (201, {"corrections": 1})
    [example] = (
        own for split in load_report_dataset("corrections").splits.values() for own in split
    )
    assert example.answer == pytest.approx(172 / 150 - 1)
    follow_up = {"question": "and the year before?", "earlier": ["at(revenue, 2024)"]}
    assert "follow-up" in post(client, "corrections", query="revenue", **follow_up).json()["error"]
    whole = follow_up | {"question": "What was net income?"}
    assert post(client, "corrections", query="net_income", **whole).json() == {"corrections": 2}


def test_statements_and_peers_come_as_json_or_as_a_workbook(client):
    income = post(client, "statements").json()["statements"][0]
    assert [own["text"] for own in income["lines"][0]["cells"]] == ["2,000", "2,300"]
    content = post(client, "peers", measures="net margin", format="xlsx").content
    book = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    assert book["Peers"]["E2"].value == pytest.approx(360 / 2300)


def test_uploads_are_read_apart_and_a_pdf_s_page_is_drawn(client, home):
    good = upload(client, "../../release.pdf", ULTA.read_bytes()).json()
    bad = upload(client, "broken.pdf", b"%PDF-1.7 and no more").json()
    opened = client.post("/api/open", json={"files": [good["id"], bad["id"], client.tarn]}).json()
    assert [own["state"] for own in opened["files"]] == ["read", "failed", "read"]
    assert opened["files"][1]["messages"] == ["It is damaged, or not a PDF."]
    assert opened["companies"][0]["files"] == {"release.pdf": good["id"]}
    assert [own.name for own in (home / "filings").rglob("*.pdf")] == ["release.pdf"]

    page = client.get(f"/api/files/{good['id']}/pages/1").json()
    assert page["image"].startswith("data:image/png;base64,iVBOR")
    assert any("10,208,580" in own["printed"] for own in page["figures"])
    assert client.get(f"/api/files/{good['id']}/pages/9").json()["error"].endswith("pages 1 to 3.")


def test_uploads_have_the_readers_limits(client, monkeypatch):
    for module in (api, files, reading):
        monkeypatch.setattr(module, "MAX_BYTES", 1000)
    assert upload(client, "a.csv", b"1" * 1001).status_code == 413
    assert upload(client, "a.csv", iter([b"1" * 600] * 2)).status_code == 413  # of no stated length
    packed = upload(client, "a.csv.gz", gzip.compress(b"1" * 5000)).json()
    refused = client.post("/api/ask", json={"files": [packed["id"]], "question": "Sales?"})
    assert "Unpacked, it is over the limit" in refused.json()["error"]


def test_a_slow_file_blocks_no_other_request(client, monkeypatch):
    release = client.portal.call(anyio.Event)

    async def slow_reading(*_):
        await release.wait()
        return []

    monkeypatch.setattr(files, "in_own_process", slow_reading)
    slow = upload(client, "slow.csv", b"(in millions),2024\nSales,5\nCosts,3").json()["id"]
    with ThreadPoolExecutor() as pool:
        asking = pool.submit(client.post, "/api/query", json={"files": [slow], "query": "revenue"})
        try:
            while slow not in client.get("/api/progress").json() and not asking.done():
                time.sleep(0.01)
            assert post(client, "query", query="revenue").json()["value"] == 2300e6
            assert not asking.done()
        finally:
            client.portal.call(release.set)
        assert asking.result().json()["value"] == 5e6


@pytest.mark.parametrize(
    ("seconds", "work", "message"), [(0.05, time.sleep, "was stopped"), (60, os._exit, "failed")]
)
def test_work_that_hangs_or_crashes_is_an_error_of_that_file(seconds, work, message):
    async def run():
        await in_own_process("Reading it", seconds, anyio.CapacityLimiter(1), work, 60)

    with pytest.raises(InputError, match=message):
        anyio.run(run)


def test_only_its_own_page_is_answered(client):
    foreign = [
        {"Host": "example.test:4300"},
        {"Host": "127.0.0.1.example.test"},
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:4301"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ]
    assert {client.get("/api/files", headers=own).status_code for own in foreign} == {403}
    assert client.post("/api/files", content=b"a,1", headers=foreign[2]).status_code == 403
    page = client.get("/", headers={"Origin": ADDRESS})
    assert page.status_code == 200
    assert "default-src 'none'; script-src 'self'" in page.headers["Content-Security-Policy"]


def test_only_files_that_were_given_are_served_and_only_as_they_were(client, tarn):
    other = shutil.copy(tarn, tarn.with_name("other.md"))
    for name in (str(other), files._id_of(other)):
        assert post(client, "query", files=[name], query="revenue").status_code == 404
    assert client.get("/%2e%2e/api.py").status_code == 404
    tarn.write_text(tarn.read_text() + "More.")
    assert client.get(f"/api/files/{client.tarn}/facts/0").status_code == 404


def test_a_bad_request_says_what_is_wrong(client):
    replies = {
        "question: Field required": post(client, "ask"),
        "The question is empty": post(client, "ask", question=" "),
        "closing bracket": post(client, "query", query="growth(revenue"),
        "Invalid JSON": client.post("/api/ask", content=b"[" * 5000),
        "1 MB of JSON": post(client, "ask", question="a" * 2_000_000),
        "Only a PDF": client.get(f"/api/files/{client.tarn}/pages/1"),
        "counted from 0": client.get(f"/api/files/{client.tarn}/facts/9999"),
        "no figure -1": post(client, "pick", figure={"file": client.tarn, "fact": -1}),
    }
    for message, reply in replies.items():
        assert reply.status_code in (400, 413)
        assert message in reply.json()["error"]
