-- One row is a trained model or an outside system.
WITH mentions AS (
    SELECT *, true AS is_described FROM stored.models
    UNION ALL BY NAME
    SELECT commit_number, run_id, model_id, system, profile, dataset FROM stored.evaluations
    UNION ALL BY NAME
    SELECT DISTINCT commit_number, run_id, model_id, system FROM stored.arithmetic_predictions
),

own_champions AS (
    SELECT kind, model_id FROM promotions WHERE is_champion AND model_id NOT LIKE '%-shipped-%'
),

-- Otherwise the champion is the one that came with finreason, which an upgrade may have replaced.
champions AS (
    SELECT model_id FROM own_champions
    UNION ALL
    SELECT arg_max(model_id, commit_number)
    FROM (
        SELECT *, CASE system
            WHEN 'metarulegpt' THEN 'arithmetic' WHEN 'concepts' THEN 'concepts'
            WHEN 'finder' THEN 'filings' ELSE 'finqa'
        END AS kind
        FROM mentions
        UNION ALL BY NAME
        SELECT commit_number, model_id, kind FROM stored.promotions
    )
    WHERE model_id LIKE '%-shipped-%' AND kind NOT IN (SELECT kind FROM own_champions)
    GROUP BY kind
)

SELECT
    mentions.* EXCLUDE (commit_number, run_id, is_described),
    mentions.model_id IN (SELECT model_id FROM champions) AS is_champion,
    min(runs.finished_at) OVER (PARTITION BY mentions.model_id) AS created_at,
    mentions.run_id
FROM mentions
JOIN runs USING (commit_number)
QUALIFY row_number() OVER (
    PARTITION BY mentions.model_id ORDER BY is_described NULLS LAST, commit_number DESC
) = 1
ORDER BY created_at, mentions.model_id
