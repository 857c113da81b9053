import pytest

from finreason.core.errors import InputError
from finreason.sources.filing_questions.loading import (
    pinned_filings,
    shipped_questions,
    written_questions,
)


def test_every_question_has_a_pinned_filing_and_an_id_of_its_own():
    questions = written_questions()
    assert {own.page_id for own in questions} <= pinned_filings().keys()
    assert len({own.id for own in questions}) == len(questions)


def test_no_company_is_in_two_splits():
    pins = pinned_filings().values()
    assert len({(pin.company, pin.split) for pin in pins}) == len({pin.company for pin in pins})


def test_a_folder_stands_in_for_the_download(tmp_path, monkeypatch):
    monkeypatch.setenv("FINREASON_FILINGS", str(tmp_path))
    with pytest.raises(InputError, match="holds neither"):
        shipped_questions(splits=["dev"])
    for pin in pinned_filings().values():
        path = tmp_path / pin.report.removesuffix(".gz")
        path.parent.mkdir(exist_ok=True)
        path.write_text("other bytes")
    dataset = shipped_questions(splits=["dev"])
    assert not dataset.is_official
    assert not dataset.splits["train"]
    assert {own.question.report.read_text() for own in dataset.splits["dev"]} == {"other bytes"}
