-- One row is a model on a split in a run. The latest is the newest for each model, dataset, split
-- and source of facts. A part of a split, or a result solved by MetaRuleGPT, is the latest only
-- where there is no other.
SELECT
    evaluated.* EXCLUDE (
        commit_number, evaluation_id, is_part, model_hash, data_hash, stage_version, trained_on,
        models
    ),
    runs.finished_at,
    row_number() OVER (
        PARTITION BY evaluated.model_id, evaluated.dataset, split, facts
        ORDER BY evaluated.is_part IS TRUE, solver IS NOT DISTINCT FROM 'metarule', evaluation_id DESC
    ) = 1 AS is_latest,
    evaluation_id,
    evaluated.is_part IS TRUE AS is_part,
    left(
        coalesce(evaluated.data_hash, CASE WHEN runs.dataset = evaluated.dataset THEN runs.data_hash END),
        12
    ) AS dataset_version,
    trained_on
FROM stored.evaluations AS evaluated
JOIN runs USING (commit_number)
