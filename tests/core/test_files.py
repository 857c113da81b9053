from pathlib import Path

from finreason.core.files import user_path


def test_only_a_real_home_is_expanded(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    assert user_path("~/report.xlsx") == tmp_path / "report.xlsx"
    assert user_path("~$report.xlsx") == Path("~$report.xlsx")
