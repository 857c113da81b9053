"""Each node of the DAG as a plain function: prepare, train, evaluate, score, compare, nightly."""
