"""Great Expectations suites. Importing this package takes seconds, so do it only to validate."""

from finreason.warehouse.quality.arithmetic import validate_arithmetic
from finreason.warehouse.quality.datasets import validate_dataset
from finreason.warehouse.quality.facts import validate_facts

__all__ = ["validate_arithmetic", "validate_dataset", "validate_facts"]
