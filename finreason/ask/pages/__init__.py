"""A calculation on one table or paragraph, which is left to the FinQA model."""
