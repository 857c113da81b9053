-- One row is a model's answer to an arithmetic problem.
SELECT * EXCLUDE (commit_number)
FROM stored.arithmetic_predictions
SEMI JOIN runs USING (commit_number)
