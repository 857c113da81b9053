"""Every stored table, declared once. A column may be added; any other change is a new format."""

import pyarrow as pa

from finreason.warehouse.schemas import (
    answers,
    arithmetic,
    facts,
    predictions,
    quality,
    replies,
    runs,
)

FORMAT_VERSION = 1

SCHEMAS: dict[str, pa.Schema] = {
    **runs.TABLES,
    **predictions.TABLES,
    **quality.TABLES,
    **arithmetic.TABLES,
    **answers.TABLES,
    **facts.TABLES,
    **replies.TABLES,
}
