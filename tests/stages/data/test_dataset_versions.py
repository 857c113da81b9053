"""Editing a dataset, as its owner does over the months."""

import json
import random
import shutil

import pytest
from typer.testing import CliRunner

from finreason.cli.app import app
from finreason.core.errors import InputError
from finreason.models.job import Job
from finreason.models.profiles import TrainingOptions
from finreason.registry.datasets import dataset_names, load_dataset
from finreason.registry.trained_pages import trained_on
from finreason.stages.data.dataset_changes import remove_dataset
from finreason.stages.data.own_datasets import add_dataset
from finreason.stages.evaluation.models import evaluate_model
from finreason.warehouse.reader import fetch
from finreason.warehouse.writer import record_run

TABLE = "{prose}\n\n| | 2025 | 2024 |\n|-|-|-|\n| {label} | {cells[0]} | {cells[1]} |"


class Files:
    """Reports of small tables, and a file of questions. A question's id begins with its table's."""

    def __init__(self, folder, reports, seed=0, in_place=False):
        self.folder, self.draw, self.in_place = folder, random.Random(seed), in_place
        self.numbers = iter(self.draw.sample(range(3000, 99000), 5000))
        self.tables, self.rows, self.names = {}, [], {}
        for report in range(reports):
            self.add_table(report)

    def add_table(self, report=None):
        report = self.draw.randrange(len(self.names) + 1) if report is None else report
        self.names.setdefault(report, f"{report}.md")
        key = next(self.numbers)
        table = {"report": report, "cells": [next(self.numbers), next(self.numbers)]}
        # Tables of one report often share their labels, and a new one may come first.
        table |= {"label": self.draw.choice(["Sales", "Costs"]), "prose": f"Of unit u{key}."}
        self.tables = {key: table} | self.tables
        self.ask(key)

    def ask(self, key=None):
        key, number = key or self.draw.choice([*self.tables]), next(self.numbers)
        self.rows.append({"id": f"{key}/{number}", "question": f"What of q{number}?", "sign": "-"})

    def delete(self):
        self.rows.pop(self.draw.randrange(len(self.rows)))

    def relabel(self):
        self.draw.choice(self.rows)["sign"] = "+"

    def reword(self):
        self.draw.choice(self.rows)["question"] = f"And q{next(self.numbers)}?"

    def correct_a_cell(self):
        self.draw.choice([*self.tables.values()])["cells"][0] = next(self.numbers)

    def read_otherwise(self):
        for table in self.tables.values():
            table["label"] += " net"

    def edit_the_prose(self):
        self.draw.choice([*self.tables.values()])["prose"] += " Restated."

    def rename_a_report(self):
        self.names[self.draw.choice([*self.names])] = f"{next(self.numbers)}.md"

    def shuffle(self):
        self.draw.shuffle(self.rows)

    def write(self):
        for report, name in self.names.items():
            texts = (
                TABLE.format(**table) for table in self.tables.values() if table["report"] == report
            )
            (self.folder / name).write_text("\n\n".join(texts))
        path = self.folder / "questions.jsonl"
        path.write_text("\n".join(json.dumps(self._record(row)) for row in self.rows))
        return path

    def _record(self, row):
        table = self.tables[int(row["id"].partition("/")[0])]
        cells = [*map(str, table["cells"])]
        page = {
            "table": [["", "2025", "2024"], [table["label"], *cells]],
            "pre_text": [table["prose"]],
        }
        where = page if self.in_place else {"report": self.names[table["report"]]}
        return row | where | {"formula": row["sign"].join(cells)}


def add(path, **options):
    with record_run("dataset-add") as run:
        dataset = add_dataset(run, "mine", path, **options)
    return {e.id.partition("/")[0]: split for split, rows in dataset.splits.items() for e in rows}


def command(*arguments):
    return CliRunner().invoke(app, ["dataset", *arguments], catch_exceptions=False).stdout


@pytest.mark.parametrize("seed", range(8))
def test_no_sequence_of_edits_moves_a_page(tmp_path, monkeypatch, seed):
    # Validation takes most of an add's time, and has no say in the splits.
    monkeypatch.setattr("finreason.warehouse.quality.datasets.validate_dataset", lambda *_: set())
    files = Files(tmp_path, reports=(6, 9, 14)[seed % 3], seed=seed, in_place=seed % 4 == 3)
    edits = [files.add_table, files.ask, files.delete, files.relabel, files.reword, files.shuffle]
    edits += [files.correct_a_cell, files.read_otherwise, files.edit_the_prose]
    edits += [files.rename_a_report, lambda: remove_dataset("mine")]
    for edit in (files.add_table, files.ask) * 4:
        edit()
    dealt = add(files.write())
    for edit in files.draw.sample(edits, len(edits)):
        edit()
        for table, split in add(files.write(), replace=True).items():
            assert dealt.setdefault(table, split) == split, edit.__name__


def test_a_dataset_from_before_versions_keeps_its_splits(tmp_path, home):
    files = Files(tmp_path, reports=12)
    before = add(files.write())
    (home / "datasets/mine/history.json").unlink()
    shutil.rmtree(home / "datasets/mine/versions")
    for edit in (files.read_otherwise, files.correct_a_cell, *[files.add_table] * 9):
        edit()
    assert before.items() < add(files.write(), replace=True).items()
    assert "9 added" in command("diff", "mine")


def test_versions_are_listed_compared_and_removed(tmp_path):
    files = Files(tmp_path, reports=8)
    add(files.write())
    first = load_dataset("mine").content_hash[:12]
    files.rows[0]["sign"] = "+"
    del files.rows[1]
    files.ask()
    add(files.write(), replace=True)

    assert command("diff", "mine").startswith("1 added, 1 deleted, 1 relabelled")
    assert command("diff", "mine", "1", first) == "No changes.\n"
    assert first in command("show", "mine")
    assert first not in command("list")
    assert fetch("select is_current from dataset_versions") == [
        {"is_current": False},
        {"is_current": True},
    ]
    with pytest.raises(InputError, match="no version 3"):
        command("diff", "mine", "3")
    command("remove", "mine")
    assert (dataset_names(), len(fetch("from dataset_versions"))) == ([], 2)


def test_a_missing_report_is_quarantined_and_excuses_no_other_loss(tmp_path):
    files = Files(tmp_path, reports=20)
    before = add(path := files.write())
    (tmp_path / "3.md").unlink()
    assert len(add(path)) == 19
    [flagged] = fetch("from flagged_rows")
    assert (flagged["action"], "3.md" in flagged["reason"]) == ("quarantined", True)
    path.write_text(path.read_text().partition("\n")[2])
    with pytest.raises(InputError, match="--replace"):
        add(path)
    assert add(files.write()) == before


def test_moving_a_trained_page_warns_and_shows_in_the_result(tmp_path, caplog):
    files = Files(tmp_path, reports=12)
    before = add(files.write())
    model = Job(load_dataset("mine"), TrainingOptions(variant="ranker", profile="smoke")).run()
    row = next(row for row in files.rows if before[row["id"].partition("/")[0]] == "train")
    row["split"] = "dev"
    add(files.write())
    assert f"{model.model_id} was trained on the pages of these dev or test" in caplog.text
    with record_run("evaluate") as run:
        evaluate_model(run, model.model_id, load_dataset("mine"))
    assert fetch("select trained_on from leaderboard") == [{"trained_on": 1}]

    del row["split"]
    assert add(files.write(), resplit=True) == before
    assert "dealt again" in caplog.text


def page_rows(name, numbers, grown=""):
    rows = []
    for n in numbers:
        table = [["", "2025", "2024"], ["Sales", f"{5000 + n}", f"{3000 + n}"]]
        table += [["Costs", f"{n}7", f"{n}8"]] * (grown == "row")
        prose = [f"Unit {n} grew."] + ["It was a good year."] * (grown == "sentence")
        program = f"subtract({5000 + n}, {3000 + n})"
        row = {"question": f"How did sales change, {name}?", "program": program}
        rows.append(row | {"id": f"{n} {name}", "table": table, "pre_text": prose})
    return rows


@pytest.mark.parametrize("grown", ["row", "sentence"])
def test_a_near_copy_keeps_its_pages_split_and_counts_as_trained_on(tmp_path, grown):
    def add(name, rows):
        (tmp_path / "q.json").write_text(json.dumps(rows))
        with record_run("dataset-add") as run:
            return add_dataset(run, name, tmp_path / "q.json", replace=True)

    def splits(dataset):
        return {own.id: split for split, examples in dataset.splits.items() for own in examples}

    first = add("mine", page_rows("first", range(40)))
    # Half of the originals are gone by now, and ten new pages come with their copies.
    rows = page_rows("first", range(20, 50)) + page_rows("copy", range(50), grown)
    dealt = splits(first) | splits(add("mine", rows))
    assert [n for n in range(50) if dealt[f"{n} copy"] != dealt[f"{n} first"]] == []

    manifest = Job(first, TrainingOptions(variant="ranker", profile="smoke")).new_manifest()
    elsewhere = [
        own
        for part in add("other", page_rows("copy", range(40), grown)).splits.values()
        for own in part
    ]
    assert {own.id for own in trained_on(manifest, "other", elsewhere)} == {
        own.id.replace("first", "copy") for own in first.splits["train"]
    }
