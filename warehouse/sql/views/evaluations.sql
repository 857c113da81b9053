-- One row is a model on a split in a run. The latest is the newest for each model, dataset, split
-- and source of facts; one solved by MetaRuleGPT is the latest only where there is no other.
SELECT
    evaluated.* EXCLUDE (commit_number, evaluation_id),
    runs.finished_at,
    row_number() OVER (
        PARTITION BY evaluated.model_id, evaluated.dataset, split, facts
        ORDER BY solver IS NOT DISTINCT FROM 'metarule', evaluation_id DESC
    ) = 1 AS is_latest,
    evaluation_id
FROM stored.evaluations AS evaluated
JOIN runs USING (commit_number)
