"""Which gold questions a file of predictions is scored against."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from finreason.core.errors import InputError, UnavailableError
from finreason.core.example import Example, Split
from finreason.core.settings import source_setting
from finreason.registry.datasets import load_dataset, prepared_names
from finreason.sources import finqa
from finreason.sources.download import unpacked_hash
from finreason.sources.records import name_some

_LIKELIEST_FIRST: tuple[Split, ...] = ("test", "dev", "train")
_FINQA_ID = re.compile(r".+/\d{4}/page_\d+\.pdf-\d+")
_REMEDY = "Give --gold FILE, or set FINREASON_FINQA to a folder that holds FinQA."


@dataclass(frozen=True)
class GoldSplit:
    dataset: str
    split: Split
    examples: Sequence[Example]
    data_hash: str
    is_official: bool

    @property
    def ids(self) -> set[str]:
        return {example.id for example in self.examples}


def read_gold(path: Path) -> GoldSplit:
    """A gold file. Unless it is a whole split of a known dataset, it is called `file:NAME`."""
    examples, data_hash = finqa.read_examples(path), unpacked_hash(path)
    ids = Counter(example.id for example in examples)
    if repeated := [id_ for id_, count in ids.items() if count > 1]:
        raise InputError(f"{path} repeats these ids; keep one of each: {name_some(repeated)}.")
    is_official = data_hash in finqa.CHECKSUMS.values()
    for split, count in finqa.OFFICIAL_COUNTS.items():
        if len(ids) == count and all(map(_FINQA_ID.fullmatch, ids)):
            return GoldSplit("finqa", split, examples, data_hash, is_official)
    for known in _prepared_splits(prepared_names()):
        if tuple(examples) == known.examples:
            return known
    stem = path.name.split(".")[0]
    split = next((split for split in _LIKELIEST_FIRST if split in stem.lower()), "test")
    return GoldSplit(f"file:{stem}", split, examples, data_hash, is_official)


def find_gold(ids: Collection[str]) -> GoldSplit:
    """The split that holds the most of these ids, in FinQA or in a prepared dataset."""
    if not ids:
        raise InputError(f"There are no predictions, so no ids to tell the split by. {_REMEDY}")
    best, most = None, 0
    for candidate in _candidates(ids):
        found = len(candidate.ids.intersection(ids))
        if found > most:
            best, most = candidate, found
        if most > len(ids) / 2:
            break
    if best is None:
        raise InputError(f"No known dataset has these ids: {name_some(ids)}. {_REMEDY}")
    return best


def _candidates(ids: Collection[str]) -> Iterator[GoldSplit]:
    source, names = source_setting("finqa"), prepared_names()
    if source:
        yield from _finqa_splits(source)
    yield from _prepared_splits([name for name in names if not (source and name == "finqa")])
    if not source and "finqa" not in names and any(map(_FINQA_ID.fullmatch, ids)):
        try:
            yield from _finqa_splits(None)
        except UnavailableError as error:
            raise UnavailableError(f"{error}\n{_REMEDY}") from error


def _finqa_splits(source: str | None) -> Iterator[GoldSplit]:
    files = finqa.fetch_finqa(source)
    for split in _LIKELIEST_FIRST:
        examples = [entry.example for entry in finqa.read_entries(files[split])]
        data_hash = unpacked_hash(files[split])
        yield GoldSplit("finqa", split, examples, data_hash, data_hash in finqa.CHECKSUMS.values())


def _prepared_splits(names: Sequence[str]) -> Iterator[GoldSplit]:
    for dataset in map(load_dataset, names):
        for split in _LIKELIEST_FIRST:
            examples = dataset.splits[split]
            yield GoldSplit(
                dataset.name, split, examples, dataset.content_hash, dataset.is_official
            )
