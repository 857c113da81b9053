"""Great Expectations suites. Importing this package takes seconds, so do it only to validate."""

from finreason.warehouse.quality.datasets import validate_dataset
from finreason.warehouse.quality.rule_records import validate_rule_records

__all__ = ["validate_dataset", "validate_rule_records"]
