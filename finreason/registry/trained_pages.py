"""Which questions are about a page that a model has been trained on."""

from collections.abc import Sequence

from finreason.core.errors import InputError
from finreason.core.example import Dataset, Example
from finreason.models.checkpoint import Manifest
from finreason.models.job import page_keys
from finreason.registry.datasets import load_dataset, prepared_names
from finreason.registry.models import is_shipped, stored_models
from finreason.registry.versions import SHORT, load_version


def trained_pages(manifest: Manifest) -> set[str]:
    """A model that did not record them is known by its version of its dataset, and by its base."""
    if manifest.trained_pages:
        return set(manifest.trained_pages)
    dataset = _training_data(manifest)
    examples = dataset.splits["train"][: manifest.config.get("max_questions")] if dataset else ()
    pages = {key for example in examples for key in page_keys(manifest.dataset, example)}
    bases = [own for own in stored_models().values() if own.model_id == manifest.base_model]
    return pages.union(*map(trained_pages, bases))


def _training_data(manifest: Manifest) -> Dataset | None:
    if manifest.dataset not in prepared_names():
        return None
    current = load_dataset(manifest.dataset)
    is_same_pages = current.is_official and is_shipped(manifest.model_id)  # it learned from a copy
    if is_same_pages or current.content_hash == manifest.data_hash:
        return current
    try:
        earlier = load_version(manifest.dataset, manifest.data_hash[:SHORT])
    except InputError:
        return None
    return earlier if isinstance(earlier, Dataset) else None


def trained_on(manifest: Manifest, dataset: str, examples: Sequence[Example]) -> list[Example]:
    pages = trained_pages(manifest)
    return [own for own in examples if pages and not pages.isdisjoint(page_keys(dataset, own))]
