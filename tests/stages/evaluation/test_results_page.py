from pathlib import Path

from finreason.stages.evaluation.results_page import write_report


def test_a_name_that_starts_with_a_tilde_is_a_plain_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert write_report(Path("~$out.html")) == tmp_path / "~$out.html"
