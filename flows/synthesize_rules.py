from finreason.core.context import run_context
from finreason.flows.parameters import Force
from finreason.tasks.arithmetic import write_and_validate_rules
from finreason.tasks.flow_runs import named_flow


@named_flow("synthesize the arithmetic rules")
def synthesize_rules(force: Force = False) -> None:
    """Write MetaRuleGPT's rule records, and validate them."""
    with run_context(force=force):
        write_and_validate_rules()
