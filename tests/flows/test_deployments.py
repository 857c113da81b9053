"""Language models and filings from the UI, on a server with a worker for each pool."""

import json
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.e2e

EXCERPTS = Path(__file__).parents[1] / "documents/excerpts"
KEY = "sk-never-stored-0123456789"


@pytest.fixture(scope="module", autouse=True)
def _up(site):
    closed = f"http://127.0.0.1:{site.free_port()}/v1"
    site.env |= {"OPENAI_BASE_URL": closed, "OPENAI_API_KEY": KEY, "HF_HUB_OFFLINE": "0"}
    site.up()


def test_a_local_model_is_handed_to_the_gpu_pool(site):
    model = "llm:HuggingFaceTB/SmolLM2-135M-Instruct"
    run = site.trigger("evaluate-prompted", model=model, context="retrieved", limit=1, max_tokens=8)
    assert site.ending(run)["type"] == "COMPLETED", site.logs(run)
    assert "gpu" in [child["work_pool_name"] for child in site.children(run)]
    assert site.sql("select system, is_part from leaderboard") == [
        {"system": model, "is_part": True}
    ]
    assert {"leaderboard", "requests"} <= site.artifacts(run).keys()


def test_a_server_that_is_down_fails_the_run_and_the_key_is_nowhere(site):
    run = site.trigger("evaluate", model="openai:m", limit=2)
    assert "incomplete" in site.ending(run)["message"]
    assert KEY not in site.logs(run) + json.dumps(site.api("GET", f"/flow_runs/{run}"))
    assert not any(
        KEY.encode() in own.read_bytes() for own in site.home.rglob("*") if own.is_file()
    )


def test_filings_train_a_model_and_are_stored_from_the_deployment(site):
    shutil.copytree(EXCERPTS, site.home / "filings", ignore=shutil.ignore_patterns("*.md"))
    trained = site.command("train concepts --source home/filings")
    assert trained.returncode == 0, trained.stderr
    assert site.sql("select count(*) as n from models where system = 'concepts'") == [{"n": 1}]

    run = site.trigger("store-facts", reports="filings")
    assert site.ending(run)["type"] == "COMPLETED", site.logs(run)
    assert any("Apple Inc" in text for text in site.artifacts(run).values())
    revenues = site.sql(
        "select max(value) as most from company_facts where concept = 'revenue' "
        "group by company order by most"
    )
    assert [row["most"] for row in revenues] == [10_208_580_000, 23_664e6, 394_328e6]


def test_a_missing_file_is_named_with_where_the_worker_looked(site):
    message = site.ending(site.trigger("store-facts", reports="q3.pdf"))["message"]
    assert f"The worker has no {site.home / 'q3.pdf'}. Give a whole path" in message
