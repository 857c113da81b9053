import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from finreason.core.errors import InputError
from finreason.rules.programs.language import Step
from finreason.rules.programs.scorer import Attempt
from finreason.sources.predictions import read_submission

PROGRAM = Attempt((Step("divide", "8.1", "56.0"),))
TOKENS = ["divide(", "8.1", "56.0", ")", "EOF"]


def read(tmp_path, text, name="p.txt", encoding="utf-8"):
    (tmp_path / name).write_text(text, encoding=encoding)
    return read_submission(tmp_path / name).attempts


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        json.dumps([{"id": "a", "predicted": TOKENS}, {"id": "b", "predicted": 0.125}]),
        json.dumps({"a": "divide(8.1, 56.0)", "b": "12.5%"}),
        '{"id": "a", "program": "divide(8.1, 56.0)"}\n\n{"id": "b", "answer": 0.125}\n',
        f'id,predicted,answer\r\na,"{TOKENS}",1\r\nb,0.125,2\r\n',
        "My run\n\nExample ID;Prediction\na;divide(8.1, 56.0)\nb;0,125\n;\n",
    ],
    ids=["submission", "mapping", "lines", "csv", "spreadsheet"],
)
def test_every_form_gives_the_same_attempts(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding=encoding) == {"a": PROGRAM, "b": Attempt(answer=0.125)}


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("$1,234", 1234),
        ("(32)", -32),
        ("32-", -32),
        ("$ ( 1 234.5 )", -1234.5),
        ("12.5 %", 0.125),
        ("\u22125", -5),
        ("1e-05", 1e-5),
        ("Yes", "yes"),
        ("1,23,456", 123456),
        (False, "no"),
    ],
)
def test_bare_answers(tmp_path, written, answer):
    assert read(tmp_path, json.dumps([{"id": 1, "answer": written}]))["1"].answer == answer


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("id,answer\na,1\nb,2\na,3", "repeats these ids; keep one of each: a"),
        ('{"a": 1, "b": 2, "a": 3}', "repeats.* a"),
        ("id,answer\n,1", "prediction 1 has no id"),
        ("id,guess\na,1", "no field named"),
        ("name,answer\na,1", "column named id"),
        ("id,program\na,divide(1, 2)", "Row 2 has more cells"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("written", "answers"),
    [
        (["2016, 2017", "0.25"], [None, 0.25]),
        (["2016 2017", "0.25"], [None, 0.25]),
        (["1, 2", "25.000%"], [None, 0.25]),
        (["0,5", "0.5"], [None, 0.5]),
        (["1,2", 0.5, "1,234"], [None, 0.5, 1234]),
        (["0,5", "1 234,5", "1.234", "0.5"], [0.5, 1234.5, 1234, None]),
    ],
)
def test_an_odd_answer_is_wrong_and_changes_no_other(tmp_path, written, answers):
    attempts = read(tmp_path, json.dumps(dict(enumerate(written))))
    assert [attempt.answer for attempt in attempts.values()] == answers


leaves = st.none() | st.floats() | st.integers() | st.text() | st.sampled_from(TOKENS)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(leaves | st.lists(leaves | st.just([[]]), max_size=6) | st.just({"op": "add"}))
def test_one_strange_prediction_never_spoils_the_rest(tmp_path, strange):
    text = json.dumps([{"id": "a", "predicted": TOKENS}, {"id": "b", "predicted": strange}])
    attempts = read(tmp_path, text)
    assert (attempts["a"], list(attempts)) == (PROGRAM, ["a", "b"])
