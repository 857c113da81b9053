"""SQL over the warehouse, from Python."""

import pandas as pd

from finreason.warehouse.user_sql import run_query


def query(sql: str) -> pd.DataFrame:
    """The result of one read-only query over the warehouse's views."""
    return run_query(sql, lambda result: result.df())
