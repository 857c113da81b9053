"""Mistakes that are refused before Prefect starts. tests/flows has the commands that succeed."""

import pytest
from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.core.errors import InputError


def invoke(line):
    return CliRunner().invoke(app, line, catch_exceptions=False)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train manr --dataset sample --heads 99", "--heads: Input should be less than"),
        ("train metarulegpt --profile smoke --heads 2", "--heads is not a setting of metarulegpt"),
        ("evaluate --model nothing", "no model or checkpoint folder called 'nothing'"),
        ("evaluate --model metarulegpt --split dev", "--split is not a setting of metarulegpt"),
        ("evaluate --model metarulegpt --solver metarule", "--solver is not a setting"),
        ("evaluate --shots 2", "--shots is not a setting of ranker"),
        ("evaluate --model llm:m --arithmetic --split dev", "--split is not a setting of llm:m on"),
        ("evaluate --model llm:m --input-price 1", "needs both --input-price and --output-price"),
        ("evaluate --model llm:", "name after the colon"),
        ("up --host 0.0.0.0", "Set PREFECT_SERVER_API_AUTH_STRING"),
    ],
)
def test_a_mistake_names_its_fix(line, message, home, monkeypatch):
    monkeypatch.delenv("PREFECT_SERVER_API_AUTH_STRING", raising=False)
    with pytest.raises(InputError, match=message):
        invoke(line)
    assert not (home / "prefect").exists()


@pytest.mark.parametrize("flags", [["--profile", "smoke"]])
def test_a_question_model_refuses_the_arithmetic_flags(ranker_folder, flags):
    with pytest.raises(InputError, match=f"{flags[0]} is not a setting of ranker"):
        invoke(["evaluate", "--model", str(ranker_folder), "--facts", "gold", *flags])


@pytest.mark.parametrize(
    ("line", "dataset"),
    [
        *(
            (f"{own} {flag}", "finqa")
            for own in ("train ranker", "sweep ranker", "ablate")
            for flag in ("", "--dataset auto")
        ),
        ("evaluate --dataset auto", "finqa"),
        ("run", "auto"),
    ],
)
def test_only_run_may_fall_back_to_synthetic_data(line, dataset, monkeypatch):
    asked = []
    for module in ("train", "pipeline", "evaluate"):
        monkeypatch.setattr(f"finreason.cli.{module}.run_flow", lambda _, **own: asked.append(own))
    invoke(line)
    assert [own["dataset"] for own in asked] == [[dataset]]
