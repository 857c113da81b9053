-- One row is a model's answer to a question.
SELECT * EXCLUDE (commit_number)
FROM stored.finqa_predictions
SEMI JOIN runs USING (commit_number)
