-- One row is a trained model or an outside system.
WITH mentions AS (
    SELECT *, true AS is_described FROM stored.models
    UNION ALL BY NAME
    SELECT commit_number, run_id, model_id, system, profile, dataset FROM stored.evaluations
    UNION ALL BY NAME
    SELECT DISTINCT commit_number, run_id, model_id, system FROM stored.arithmetic_predictions
)

SELECT
    mentions.* EXCLUDE (commit_number, run_id, is_described),
    mentions.model_id IN (SELECT model_id FROM promotions WHERE is_champion) AS is_champion,
    min(runs.finished_at) OVER (PARTITION BY mentions.model_id) AS created_at,
    mentions.run_id
FROM mentions
JOIN runs USING (commit_number)
QUALIFY row_number() OVER (
    PARTITION BY mentions.model_id ORDER BY is_described NULLS LAST, commit_number DESC
) = 1
ORDER BY created_at, mentions.model_id
