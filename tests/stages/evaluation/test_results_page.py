from pathlib import Path

from finreason.stages.evaluation.results_page import write_results_page


def test_a_name_that_starts_with_a_tilde_is_a_plain_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert write_results_page(Path("~$out.html")) == tmp_path / "~$out.html"
