"""Which questions are about a page that a model has been trained on."""

from collections.abc import Sequence

from finreason.core.example import Example
from finreason.models.checkpoint import Manifest
from finreason.models.job import page_keys
from finreason.registry.datasets import load_dataset, prepared_names


def trained_pages(manifest: Manifest) -> set[str]:
    """A model that did not record them is known by its dataset, while that is unchanged."""
    if manifest.trained_pages or manifest.dataset not in prepared_names():
        return set(manifest.trained_pages)
    dataset = load_dataset(manifest.dataset)
    if dataset.content_hash != manifest.data_hash:
        return set()
    examples = dataset.splits["train"][: manifest.config.get("max_questions")]
    return {key for example in examples for key in page_keys(dataset.name, example)}


def trained_on(manifest: Manifest, dataset: str, examples: Sequence[Example]) -> list[Example]:
    pages = trained_pages(manifest)
    return [own for own in examples if pages and not pages.isdisjoint(page_keys(dataset, own))]
