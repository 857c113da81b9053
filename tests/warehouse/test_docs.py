import re
from pathlib import Path

import finreason
from finreason.warehouse.dictionary import render_dictionary

DOCS = Path(__file__).parents[2] / "docs"


def test_the_data_dictionary_is_current():
    assert (DOCS / "data-dictionary.md").read_text("utf-8") == render_dictionary() + "\n", (
        "Run: python -m finreason.warehouse.dictionary > docs/data-dictionary.md"
    )


def test_each_query_finds_something(history):
    queries = re.findall(r"```sql\n(.*?)```", (DOCS / "queries.md").read_text("utf-8"), re.DOTALL)
    assert len(queries) == 13
    assert [sql for sql in queries if finreason.query(sql).empty] == []
