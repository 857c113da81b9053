import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.e2e

EXCERPTS = Path(__file__).parents[1] / "documents/excerpts"


def test_filings_train_a_model_and_are_stored_from_the_deployment(site):
    shutil.copytree(EXCERPTS, site.home / "filings", ignore=shutil.ignore_patterns("*.md"))
    site.up()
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
