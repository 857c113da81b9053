from finreason.core.context import run_context
from finreason.flows.parameters import Force, Promote, Text
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.reports import fit_concepts


@named_flow("train the concept model")
def train_concepts(source: Text, promote: Promote = True, force: Force = False) -> str:
    """Learn which concept a statement's row is, from the tags of filings with inline XBRL.

    Args:
        source: A folder of such filings and of lists of labels, on the worker. A relative path is
            in the home folder.
    """
    with run_context(force=force):
        return fit_concepts(source, promote)
