"""The model in the package. It is never retrained here, so it also guards the checkpoint format."""

from itertools import islice
from pathlib import Path
from statistics import fmean

import pytest

from finreason.core.example import Question
from finreason.documents.reading import parse_document, read_report
from finreason.registry.loading import load_predictor
from finreason.registry.models import find_model
from finreason.rules.programs.language import program_text
from finreason.rules.programs.scorer import is_correct
from finreason.sources import tatqa
from finreason.sources.finqa import read_examples


def test_it_is_at_most_25_mb():
    files = [path for path in find_model(None, "finqa").rglob("*") if path.is_file()]
    assert sum(path.stat().st_size for path in files) <= 25_000_000


def test_it_answers_straight_after_install(request):
    report = read_report(request.config.rootpath / "docs/examples/alder-annual-report.md")
    question = "What was the percentage change in net sales from 2024 to 2025?"
    [prediction] = load_predictor().predict([Question(question, report.pages[0])])
    assert program_text(prediction.program) == "subtract(1452.0, 1320.0), divide(#0, 1320.0)"
    # The confidence moves with any change to the features that the weights were trained on.
    assert prediction.confidence == pytest.approx(0.9642, abs=1e-3)


def test_it_keeps_its_accuracy_on_finqa_dev(real_data):
    examples = read_examples(real_data / "finqa/dev.json.gz")[:200]
    predictions = load_predictor().predict([example.question for example in examples])
    right = map(is_correct, (prediction.program for prediction in predictions), examples)
    assert fmean(right) == pytest.approx(0.645, abs=0.011)


def test_it_keeps_its_accuracy_on_tatqa_dev(real_data):
    entries = tatqa.read_entries(
        real_data / "tatqa/dev.json",
        lambda text: parse_document(Path("a.md"), text.encode()).report,
    )
    examples = [entry.example for entry in islice(entries, 150)]
    predictions = load_predictor().predict([example.question for example in examples])
    right = map(is_correct, (prediction.program for prediction in predictions), examples)
    assert fmean(right) == pytest.approx(0.9, abs=0.011)
