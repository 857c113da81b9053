"""FinQA's program language, its solver and its scorer."""
