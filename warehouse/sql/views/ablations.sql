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
            WHEN 'additions' THEN if(additions, 'on', 'off')
        END AS setting,
        ablation_cells.*
    FROM ablation_cells, unnest(['variant', 'recall', 'heads', 'selector', 'additions']) AS _ (study)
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
        study, dataset, data_hash, split, facts, profile, encoder, steps,
        CASE
            WHEN study = 'recall' AND system = 'baseline' THEN 'rmnr'  -- RMNR without recall
            WHEN study != 'variant' THEN system
        END,
        if(study IN ('variant', 'recall'), NULL, recall),
        if(study IN ('variant', 'heads'), NULL, heads),
        if(study IN ('variant', 'selector'), NULL, selector_threshold),
        if(study = 'additions', NULL, additions)
) > 1
ORDER BY dataset, split, facts, profile, study, steps, system, try_cast(setting AS INT), setting
