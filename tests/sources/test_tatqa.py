import json

import pytest

from finreason.core.errors import InputError
from finreason.sources.tatqa import tatqa_examples


def asked(answer, kind, scale=""):
    return {"question": "What?", "answer": answer, "answer_type": kind, "scale": scale}


def test_numeric_questions_become_examples_on_a_report(tmp_path, monkeypatch):
    monkeypatch.setenv("FINREASON_TATQA", str(tmp_path))
    context = {
        "paragraphs": [{"text": "In thousands."}],
        "table": {"table": [["", "2019"], ["A | B", "$1,200"]]},
        "questions": [
            asked(["$1,200"], "span", "thousand"),
            asked(12.5, "arithmetic", "percent"),
            asked(["2019"], "span"),
            asked(["A", "B"], "multi-span"),
            asked("2", "count"),
        ],
    }
    (tmp_path / "train.json").write_text(json.dumps([context]))
    lookup, share = tatqa_examples(5)
    assert (lookup.answer, lookup.cell.printed, share.answer) == (1_200_000, "$1,200", 0.125)
    assert "| A \\| B | $1,200 |" in lookup.question.report.read_text()
    (tmp_path / "train.json").write_text("[{}]")
    with pytest.raises(InputError, match="layout"):
        tatqa_examples(5)
