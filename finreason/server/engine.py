"""The process in which a worker runs a flow.

Prefect's own way starts two more, to fetch code that is installed here already.
"""

import runpy

from finreason.core.garbage import collect_garbage_rarely

if __name__ == "__main__":
    collect_garbage_rarely()
    runpy.run_module("prefect.engine", run_name="__main__")
