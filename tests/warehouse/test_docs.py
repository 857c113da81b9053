from pathlib import Path

from finreason.warehouse.dictionary import render_dictionary

DOCS = Path(__file__).parents[2] / "docs"


def test_the_data_dictionary_is_current():
    assert (DOCS / "data-dictionary.md").read_text("utf-8") == render_dictionary() + "\n", (
        "Run: python -m finreason.warehouse.dictionary > docs/data-dictionary.md"
    )
