"""TAT-QA's training questions (Zhu et al., 2021; CC BY 4.0), each table as a short report."""

import re
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

from finreason.core.errors import InputError
from finreason.core.files import content_hash, user_path, write_text
from finreason.core.report_example import PrintedCell, ReportExample, ReportQuestion
from finreason.core.settings import home, source_setting
from finreason.core.units import SCALE_FACTORS
from finreason.sources.answers import read_answer
from finreason.sources.download import fetch_files
from finreason.sources.records import read_json

_COMMIT = "870accc41953dcde885aabeb963d94aabdc0fbc3"
_PINNED_URL = f"https://raw.githubusercontent.com/NExTplusplus/TAT-QA/{_COMMIT}/dataset_raw"
_TRAIN = "tatqa_dataset_train.json"


def tatqa_examples(tables: int) -> list[ReportExample]:
    """Those with a number for an answer. Raises UnavailableError if TAT-QA cannot be had."""
    path = _train_file()
    contexts = read_json(path)
    chosen = Random(0).sample(contexts, min(tables, len(contexts)))
    try:
        return [example for context in chosen for example in _examples(context)]
    except (KeyError, TypeError, IndexError) as error:
        raise InputError(f"{path} is not in TAT-QA's layout. Correct FINREASON_TATQA.") from error


def _train_file() -> Path:
    if source := source_setting("tatqa"):
        is_short = any(user_path(source).glob("train.json*"))
        name = "train.json" if is_short else _TRAIN
        return fetch_files("tatqa", _PINNED_URL, {name: ""}, source)[name]
    from finreason.sources.transfer import fetch_pinned

    return fetch_pinned(f"{_PINNED_URL}/{_TRAIN}", home() / "downloads/tatqa" / _TRAIN, None)


def _examples(context: dict[str, Any]) -> Iterator[ReportExample]:
    text = as_markdown([own["text"] for own in context["paragraphs"]], context["table"]["table"])
    report = home() / "cache" / "tatqa" / f"{content_hash(text)[:12]}.md"
    if not report.exists():
        write_text(report, text)
    for number, asked in enumerate(context["questions"]):
        is_span = asked["answer_type"] == "span"
        printed = str(asked["answer"][0] if is_span else asked["answer"])
        value = read_answer(printed.removesuffix("%"))
        is_year = is_span and re.fullmatch(r"(?:19|20)\d\d", printed)
        if isinstance(value, float) and not is_year and asked["answer_type"] != "count":
            is_percent = asked["scale"] == "percent" or printed.endswith("%")
            scale = 0.01 if is_percent else SCALE_FACTORS.get(asked["scale"], 1)
            yield ReportExample(
                f"tatqa-{report.stem}-{number}",
                report.name,
                ReportQuestion(" ".join(asked["question"].split()), report),
                value * scale,
                rounding=0.005 * scale,
                kind=asked["answer_type"],
                cell=PrintedCell("", printed) if is_span else None,
            )


def as_markdown(paragraphs: list[str], table: list[list[str]]) -> str:
    """TAT-QA does not say where the table stood, so its text goes first."""

    def escape(text: str) -> str:
        return re.sub(r"[\\|*_`<\[]", r"\\\g<0>", " ".join(text.split()))

    rows = [f"| {' | '.join(map(escape, row))} |" for row in table]
    rows.insert(1, "|---" * len(table[0]) + "|")
    return "\n\n".join([*map(escape, paragraphs), "\n".join(rows)])
