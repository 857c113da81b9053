from prefect import flow

from finreason.flows.parameters import Text
from finreason.tasks.reports import read_and_store
from finreason.tasks.summary import publish, stored_facts_summary


@flow(flow_run_name="store the facts of reports")
def store_facts(reports: Text) -> None:
    """Read reports, validate their facts and add them to the `report_facts` view.

    Args:
        reports: A report or a folder of them, on the worker. A relative path is in the home folder.
    """
    read_and_store(reports)
    publish(stored_facts_summary())
