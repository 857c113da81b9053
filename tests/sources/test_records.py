import pytest

from finreason.core.errors import InputError
from finreason.sources.records import read_records


def read(tmp_path, text):
    (tmp_path / "records.txt").write_text(text)
    return read_records(tmp_path / "records.txt", ["id"])


@pytest.mark.parametrize(
    "text",
    [
        '[{"ID": "b", "My Answer": "0.25"}]',
        '{"ID": "b", "My Answer": "0.25"}',
        "ID,My Answer\nb,0.25",
    ],
)
def test_field_names_are_the_same_in_every_format(tmp_path, text):
    assert read(tmp_path, text) == [{"id": "b", "my_answer": "0.25"}]


def test_ids_used_as_keys_keep_their_spelling(tmp_path):
    assert read(tmp_path, '{"ABC/2019-1": 0.25}') == [{"ABC/2019-1": 0.25}]


def test_two_spellings_of_one_field_are_refused(tmp_path):
    with pytest.raises(InputError, match="More than one field is named answer"):
        read(tmp_path, '[{"id": "b", "Answer": 1, "answer": 2}]')
