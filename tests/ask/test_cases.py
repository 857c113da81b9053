"""Invented files that earlier releases answered wrongly, from the file to the answer."""

import json
from pathlib import Path

import pytest

import finreason
from finreason.ask.marking import in_full

DOCUMENTS = Path(__file__).parents[1] / "documents"
CASES = list(map(json.loads, Path(__file__).with_name("cases.jsonl").read_text().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda own: own["report"])
def test_the_answer_is_right(case):
    answer = finreason.Reasoner.load().ask(DOCUMENTS / case["report"], case["question"])
    if not (answer.answer is None and case.get("may_decline")):
        assert in_full(answer) == pytest.approx(case["answer"], rel=1e-4), answer.reason
