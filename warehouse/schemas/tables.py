"""Every stored table, declared once.

Any change to these, even one more column, needs a higher FORMAT_VERSION than the last release's:
that release would otherwise open the warehouse, and not know what is in it.
Run as a module, this prints the listing that the tests keep for each format.
"""

import pyarrow as pa

from finreason.warehouse.schemas import (
    answers,
    arithmetic,
    facts,
    predictions,
    quality,
    replies,
    runs,
    statements,
)

FORMAT_VERSION = 2

SCHEMAS: dict[str, pa.Schema] = {
    **runs.TABLES,
    **predictions.TABLES,
    **quality.TABLES,
    **arithmetic.TABLES,
    **answers.TABLES,
    **facts.TABLES,
    **replies.TABLES,
    **statements.TABLES,
}


def stored_columns() -> list[str]:
    return sorted(f"{table}.{own.name} {own.type}" for table in SCHEMAS for own in SCHEMAS[table])


if __name__ == "__main__":
    print(*stored_columns(), sep="\n")
