from typing import Literal

from finreason.flows.parameters import Text
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.reports import read_and_store
from finreason.tasks.summary import publish, stored_facts_summary


@named_flow("store the facts of reports")
def store_facts(
    reports: Text, decimal: Literal["auto", "point", "comma"] = "auto", encoding: Text = ""
) -> None:
    """Read reports, validate their facts and add them to the `report_facts` view.

    Args:
        reports: A report or a folder of them, on the worker. A relative path is in the home folder.
        decimal: The reports' decimal mark, where their figures leave it in doubt.
        encoding: Of text files, such as cp1250. Empty: UTF-8, UTF-16 or Windows-1252.
    """
    read_and_store(reports, None if decimal == "auto" else decimal, encoding or None)
    publish(stored_facts_summary())
