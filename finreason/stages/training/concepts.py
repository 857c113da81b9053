"""Trains the concept model on a folder of tagged filings, and any lists of labels in it."""

import logging
import time
from collections.abc import Iterator
from pathlib import Path

from finreason.core.context import is_forced, show_progress
from finreason.core.errors import InputError
from finreason.core.files import content_hash, file_hash, versioned
from finreason.core.report_facts import RowText
from finreason.core.settings import models_folder
from finreason.documents.facts.filing import tagged_rows
from finreason.documents.facts.row_concepts import plain_label
from finreason.documents.reading import parse_document, read_content
from finreason.models.checkpoint import Manifest, open_checkpoint, saving_checkpoint
from finreason.models.concepts.model import MODEL, ConceptModel
from finreason.models.concepts.training import WRITTEN, TaggedRow, accuracy, fit
from finreason.models.families import family_of
from finreason.registry.models import champion_id, find_model
from finreason.rules.finance.concepts import TABLE, concepts_by_tag
from finreason.rules.finance.wording import without_words, words_of
from finreason.sources.label_lists import read_label_list
from finreason.stages.promotion.champions import promotion_lock, record_promotion
from finreason.stages.training.questions import record_model
from finreason.warehouse.writer import Run

logger = logging.getLogger(__name__)


def train_concepts(run: Run, folder: Path, promote: bool = True) -> str:
    """The model's id. It is promoted if it beats the champion on companies that it has not seen."""
    rows = [*_read_rows(folder), *listed_rows(folder)]
    identity = versioned(family_of("concepts").version, rows, file_hash(TABLE), file_hash(WRITTEN))
    manifest = Manifest(
        model_id=f"concepts-{identity[:10]}",
        system="concepts",
        profile="quick",
        dataset="tagged_filings",
        data_hash=content_hash(rows),
        seed=0,
        config={
            "companies": sorted({row.company for row in rows} - {""}),
            "rows": sum(bool(row.company) for row in rows),
            "listed_labels": sum(not row.company for row in rows),
        },
    )
    checkpoint = models_folder() / manifest.model_id
    if is_forced() or not checkpoint.exists():
        started = time.monotonic()
        with saving_checkpoint(checkpoint, manifest) as staging:
            stored, manifest.metrics["held_out_accuracy"] = fit(rows)
            (staging / MODEL).write_text(stored.model_dump_json(), encoding="utf-8")
            manifest.metrics["training_seconds"] = time.monotonic() - started
    manifest = open_checkpoint(checkpoint)
    record_model(run, manifest)
    run.describe(model_id=manifest.model_id, model_hash=manifest.model_hash)
    with promotion_lock():
        new = manifest.metrics["held_out_accuracy"]
        old = accuracy(ConceptModel.load(find_model(None, "concepts")).concept_of, rows)
        count = sum(bool(row.company) for row in rows)
        scores = f"{new:.1%} of {count:,} rows right, against the champion's {old:.1%}"
        logger.info("%s: %s.", manifest.model_id, scores)
        if promote and new > old and champion_id("concepts") != manifest.model_id:
            record_promotion(run, manifest, scores)
    return manifest.model_id


def listed_rows(folder: Path) -> Iterator[TaggedRow]:
    """Of the folder's lists of labels."""
    for path in sorted([*folder.rglob("*.tsv"), *folder.rglob("*.tsv.gz")]):
        for statement, label, tag, filings in read_label_list(path):
            text = without_words(plain_label(label), frozenset())
            concept = concepts_by_tag().get(tag)
            # `Net income` under `Per share` is tagged so, and a list has lost the heading.
            if not concept or concept.unit == "money" or words_of(text) & {"share", "unit", "eps"}:
                row = RowText(text, "", statement)
                yield TaggedRow("", row, concept.name if concept else None, filings)


def _read_rows(folder: Path) -> list[TaggedRow]:
    if not folder.is_dir():
        raise InputError("Give --source a folder of filings with inline XBRL.")
    paths = sorted(path for path in folder.rglob("*.*htm*") if path.is_file())
    rows = []
    for done, path in enumerate(paths, 1):
        try:
            company, own = tagged_rows(parse_document(path, read_content(path)))
        except InputError as error:
            logger.warning("Left out: %s", error)
            continue
        rows += [TaggedRow(company.casefold() or path.name, *row) for row in own]
        show_progress("Reading the filings", done, len(paths))
    if (companies := len({row.company for row in rows})) < 2:
        raise InputError(
            f"{folder} has tagged statements of {companies} companies. Give at least two, "
            "as HTML with inline XBRL, so that one can be held out."
        )
    return rows
