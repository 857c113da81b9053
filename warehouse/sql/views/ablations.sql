-- One row is a line in one of the paper's ablation tables: a cell among others that differ from it
-- only in the setting under study.
WITH studied AS (
    SELECT
        study,
        CASE study
            WHEN 'variant' THEN system
            WHEN 'recall' THEN recall
            WHEN 'heads' THEN heads::VARCHAR
            WHEN 'selector' THEN selector_threshold::VARCHAR
            WHEN 'additions' THEN CASE WHEN additions THEN 'on' ELSE 'off' END
        END AS setting,
        ablation_cells.*
    FROM ablation_cells
    CROSS JOIN unnest(['variant', 'recall', 'heads', 'selector', 'additions']) AS _ (study)
    -- Variants are compared at the paper's settings. Two of them have no recall by definition.
    WHERE study != 'variant' OR (
        (system IN ('baseline', 'manr') OR recall = 'both')
        AND coalesce(heads, 0) IN (0, 4)
        AND coalesce(selector_threshold, 1) = 1
    )
)

SELECT *
FROM studied
QUALIFY count(*) OVER (
    PARTITION BY
        study, dataset, data_hash, split, facts, profile, encoder, recipe_hash, steps,
        CASE
            WHEN study = 'recall' AND system = 'baseline' THEN 'rmnr'  -- RMNR without recall
            WHEN study != 'variant' THEN system
        END,
        CASE WHEN study NOT IN ('variant', 'recall') THEN recall END,
        CASE WHEN study NOT IN ('variant', 'heads') THEN heads END,
        CASE WHEN study NOT IN ('variant', 'selector') THEN selector_threshold END,
        CASE WHEN study != 'additions' THEN additions END
) > 1
ORDER BY dataset, split, facts, profile, recipe_hash, study, steps, system,
    try_cast(setting AS INT), setting
