-- One row is a point in the newest training of a model.
WITH points AS (
    SELECT * EXCLUDE (commit_number)
    FROM stored.training_curves
    SEMI JOIN runs USING (commit_number)
    QUALIFY commit_number = max(commit_number) OVER (PARTITION BY model_id)
)

SELECT points.*, models.system, models.profile, models.dataset
FROM points
LEFT JOIN models USING (model_id)
ORDER BY model_id, step
