-- One row is an evaluation, with the versions of the model, the data and the code that made it.
-- One that was stored without them has its run's, if those are of the same model and dataset.
SELECT
    evaluation_id,
    coalesce(
        evaluated.model_hash, CASE WHEN runs.model_id = evaluated.model_id THEN runs.model_hash END
    ) AS model_hash,
    coalesce(
        evaluated.data_hash, CASE WHEN runs.dataset = evaluated.dataset THEN runs.data_hash END
    ) AS data_hash,
    coalesce(stage_version, 1) AS stage_version,
    models
FROM stored.evaluations AS evaluated
JOIN runs USING (commit_number)
