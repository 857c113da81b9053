"""What the judge is told about a candidate's standing among a question's other candidates."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from finreason.core.report_example import ReportAnswer

_ALIKE = 1e-3
_LEAST = 1e-3  # of a share, whose logarithm is taken
_NEGLIGIBLE = 0.15  # of a candidate's chance, for a rival's


class Standing(NamedTuple):
    value: ReportAnswer
    chance: float  # by the reader and the finder
    reading: object  # which the outcomes of one query share


def agree(one: ReportAnswer, other: ReportAnswer) -> bool:
    if isinstance(one, dict) and isinstance(other, dict):
        return sorted(one.values()) == sorted(other.values())
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=_ALIKE)
    return one == other


def rivalry(own: Standing, every: Sequence[Standing]) -> dict[str, float]:
    """The reader spreads its chance over readings that fail or agree, and neither is a doubt."""
    rivals = [other for other in every if not agree(own.value, other.value)]
    against = sum(other.chance for other in rivals)
    pooled = max(sum(other.chance for other in every) - against, 1e-9)
    share = pooled / (pooled + against)
    by_reading = max((other.chance for other in rivals if other.reading != own.reading), default=0)
    return {
        "chance by rivals": round(math.log(max(share, _LEAST)), 3),
        # Wordings of one name that find one figure are not so many witnesses.
        "odd: repeats": round(math.log(len(every) - len(rivals)), 3),
        "unrivalled": round(share**4, 3),
        "unrivalled reading": float(by_reading < _NEGLIGIBLE * pooled),
        "chance by all that agree": round(math.log(min(max(pooled, _LEAST), 1)), 3),
    }
