import json

import pytest

from finreason.core.errors import InputError
from finreason.rules.questions.sample import sample_dataset
from finreason.sources.finqa import (
    read_entries,
    read_examples,
    read_questions,
    write_examples,
)

PAGE = {"pre_text": ["sales rose ."], "table": [["", "2019"], ["sales", "12"]], "post_text": []}
QA = {"question": "twice sales?", "program": "multiply(12, const_2)", "exe_ans": 24}


def saved(tmp_path, content):
    path = tmp_path / "dev.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    return path


def test_examples_read_back_and_share_their_pages(tmp_path):
    examples = sample_dataset(sizes={"train": 30, "dev": 1, "test": 1}).splits["train"]
    write_examples(tmp_path / "train.json", examples)
    read = read_examples(tmp_path / "train.json")
    assert tuple(read) == examples
    assert len({id(e.question.page) for e in read}) == len({e.page_id for e in read}) < 30


def test_questions_need_no_labels_and_no_id(tmp_path):
    path = saved(tmp_path, [PAGE | {"qa": {"question": "twice sales?"}}])
    ((name, question),) = read_questions(path)
    assert (name, question.text, question.page.table[1]) == (
        "dev-1",
        "twice sales?",
        ("sales", "12"),
    )
    with pytest.raises(InputError, match=r"record 1 has no usable id, qa\.program, qa\.exe_ans"):
        read_examples(path)


def test_a_malformed_record_is_kept_with_its_faults_named(tmp_path):
    good = PAGE | {"id": "a", "qa": QA}
    records = [good, good | {"table": "none"}, good | {"qa": QA | {"exe_ans": "n/a"}}, 7]
    faults = [entry.bad_fields for entry in read_entries(saved(tmp_path, records))]
    assert faults[:3] == [(), ("table",), ("qa.exe_ans",)]
    assert "qa.question" in faults[3]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("", "empty"), ("[]", "no questions"), ('[{"id": 1', "not valid JSON"), ("[" * 10**5, "deep")],
    ids=["empty", "none", "cut", "nested"],
)
def test_a_broken_file_is_refused(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_questions(saved(tmp_path, content))


def test_the_official_layout_and_the_reconstruction_give_the_same_examples(real_data):
    official = read_examples(real_data / "finqa" / "official_layout_sample.json")
    rebuilt = {e.id: e for e in read_examples(real_data / "finqa" / "dev.json.gz")}
    assert len(official) == 12
    assert official == [rebuilt[example.id] for example in official]
