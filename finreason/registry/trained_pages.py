"""Which questions are about a page that a model has been trained on."""

from collections.abc import Iterator, Sequence

from finreason.core.errors import InputError
from finreason.core.example import Dataset, Example, mixture, names_in
from finreason.core.report_example import ReportExample
from finreason.models.checkpoint import Manifest
from finreason.models.job import page_keys
from finreason.registry.datasets import BUILT_IN, is_built_in, load_dataset, prepared_names
from finreason.registry.models import current_id, is_shipped, stored_models
from finreason.registry.versions import SHORT, load_version
from finreason.sources.near_copies import PagesByContent


def learned_from(manifest: Manifest) -> list[str]:
    """Its datasets. A shipped model never learned from a user's own that has such a name."""
    names = names_in(manifest.dataset)
    if is_shipped(manifest.model_id):
        return [name for name in names if name not in BUILT_IN or is_built_in(name)]
    return names


def trained_pages(manifest: Manifest) -> set[str]:
    """A model that did not record them is known by its version of its dataset, and by its base."""
    recorded = set(manifest.trained_pages)
    return recorded or {key for name, own in _examples(manifest) for key in page_keys(name, own)}


def _examples(manifest: Manifest) -> Iterator[tuple[str, Example]]:
    """Those that are still in the home, its bases' too, each with its dataset's name."""
    versions = zip(names_in(manifest.dataset), manifest.data_hash.split(","), strict=False)
    if parts := [part for own in versions if (part := _training_data(manifest, *own))]:
        yield from mixture(parts).first_to_train_on(manifest.config.get("max_questions"))
    for base in stored_models().values() if manifest.base_model else ():
        if base.model_id == current_id(manifest.base_model or ""):
            yield from _examples(base)


def _training_data(manifest: Manifest, name: str, data_hash: str) -> Dataset | None:
    if name not in prepared_names():
        return None
    current = load_dataset(name)
    is_same_pages = current.is_official and is_shipped(manifest.model_id)  # it learned from a copy
    if is_same_pages or current.content_hash == data_hash:
        return current
    try:
        earlier = load_version(name, data_hash[:SHORT])
    except InputError:
        return None
    return earlier if isinstance(earlier, Dataset) else None


def report_key(example: ReportExample) -> str:
    """A dataset keeps each report in a folder that is named after its content."""
    return example.question.report.parent.name[:10]


def trained_on(manifest: Manifest, dataset: str, examples: Sequence[Example]) -> list[Example]:
    """Those on a page that it trained on, or on a near copy of one."""
    keys, pages = trained_pages(manifest), PagesByContent[None]()
    for page in {own.question.page for _, own in _examples(manifest)}:
        pages.add(None, page)
    return [
        own
        for own in examples
        if not keys.isdisjoint(page_keys(dataset, own)) or pages.like(own.question.page)
    ]
