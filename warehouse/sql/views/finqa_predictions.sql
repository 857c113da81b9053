-- One row is a model's answer to a question, about a page or about a whole report.
SELECT * EXCLUDE (commit_number, is_part, model_hash, data_hash, stage_version)
FROM stored.finqa_predictions
SEMI JOIN runs USING (commit_number)
