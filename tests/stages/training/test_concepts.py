import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from finreason.core.errors import InputError
from finreason.core.report_facts import RowText
from finreason.models.concepts.model import ConceptModel
from finreason.models.concepts.training import ConceptTrainer
from finreason.models.families import SHIPPED
from finreason.registry.filings import ReportFile
from finreason.registry.models import find_model
from finreason.rules.finance.concepts import concepts, concepts_by_tag
from finreason.stages.promotion.champions import promote_model
from finreason.stages.training.concepts import listed_rows, train_concepts
from finreason.warehouse.writer import record_run

EXCERPTS = Path(__file__).parents[2] / "documents/excerpts"
APPLE = EXCERPTS / "apple-10-k-2024.html.gz"


def train(folder):
    with record_run("train-concepts") as run:
        return train_concepts(run, folder)


def test_a_model_learns_labels_and_has_a_champion_of_its_own(home):
    key, other_champion = ReportFile(APPLE).key, find_model(None, "finqa")
    model_id = train(EXCERPTS)
    model = ConceptModel.load(home / "models" / model_id)
    row = RowText("Payments for dividends and dividend equivalents", "", "cash flow")
    assert model.concept_of(row)[0] == "dividends_paid"
    assert find_model(None, "concepts") == SHIPPED["concepts"]  # which is no worse

    with record_run("promote") as run:
        promote_model(run, model_id)
    assert find_model(None, "concepts").name == model_id
    assert find_model(None, "finqa") == other_champion
    assert ReportFile(APPLE).key != key


def test_one_company_is_too_few(tmp_path):
    shutil.copy(APPLE, tmp_path)
    with pytest.raises(InputError, match="at least two"):
        train(tmp_path)


def test_the_shipped_model_is_small_and_reads_without_torch():
    assert sum(path.stat().st_size for path in SHIPPED["concepts"].iterdir()) < 5e6
    script = (
        f"from finreason.registry.filings import *; ReportFile(Path({str(APPLE)!r})).filing();"
        "import sys; assert not {'torch', 'sklearn', 'prefect'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_no_tag_names_two_concepts():
    assert len(concepts_by_tag()) == sum(len(own.tags) for own in concepts().values())


def test_a_list_of_labels_teaches_a_wording_and_a_lookalike(tmp_path):
    (tmp_path / "labels.tsv").write_text(
        "stmt\tlabel\ttag\ttaxonomy\tfilings\n"
        "IS\tTakings at the gate\tRevenues\tus-gaap\t9\n"
        "IS\tTakings at the bar\tOtherIncome\tus-gaap\t9\n"
    )
    model = ConceptModel(ConceptTrainer(list(listed_rows(tmp_path))).fit(set()))
    assert model.concept_of(RowText("Takings at the gate", "", "income"))[0] == "revenue"
    assert model.concept_of(RowText("Takings at the bar", "", "income"))[0] is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("label,tag\nSales,Revenues", "needs these columns"),
        ("stmt\tlabel\ttag\ttaxonomy\tfilings\nIS\tSales\tRevenues", "line 2: filings"),
    ],
)
def test_a_list_of_another_shape_is_refused(tmp_path, text, message):
    (tmp_path / "labels.tsv").write_text(text)
    with pytest.raises(InputError, match=message):
        list(listed_rows(tmp_path))
