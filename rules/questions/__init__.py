"""The seeded generator of reports and questions behind the `sample` dataset."""

from finreason.rules.questions.sample import sample_dataset

__all__ = ["sample_dataset"]
