-- One row is a setting of RMMANR's variants on a split, for all questions or those of 1, 2 or 3+
-- steps, pooled over the newest model of each seed. The interval covers the choice of questions;
-- the range over seeds covers the luck of training.
WITH trained AS (
    SELECT
        evaluation_id,
        model_id,
        seed,
        {
            dataset: evaluations.dataset, split: split, facts: facts, profile: models.profile,
            system: models.system, recall: recall, heads: heads, additions: additions,
            selector_threshold: selector_threshold, encoder: encoder, recipe_hash: recipe_hash,
            data_hash: data_hash
        } AS cell
    FROM evaluations
    JOIN models USING (model_id)
    ANTI JOIN (FROM dataset_versions WHERE NOT is_current) AS replaced
        ON replaced.dataset = evaluations.dataset
            AND replaced.dataset_version = evaluations.dataset_version
    WHERE is_latest AND NOT is_part AND models.system IN ('baseline', 'rmnr', 'manr', 'rmmanr')
    QUALIFY row_number() OVER (PARTITION BY cell, seed ORDER BY created_at DESC) = 1
),

answered AS (
    SELECT
        trained.*, page_id, gold_steps, exe_correct, prog_correct,
        favg(exe_correct::INT) OVER (PARTITION BY evaluation_id) AS seed_acc
    FROM trained
    JOIN stored.finqa_predictions USING (evaluation_id)
),

cells AS (
    SELECT
        cell,
        min(evaluation_id) AS evaluation_id,
        list_sort(list(DISTINCT model_id)) AS model_ids,
        count(DISTINCT model_id) AS seeds,
        min(seed_acc) AS worst_seed_acc,
        max(seed_acc) AS best_seed_acc
    FROM answered
    GROUP BY cell
),

sliced AS (
    SELECT
        cells.evaluation_id,
        unnest(['all', step_group(gold_steps)]) AS slice,
        page_id,
        exe_correct,
        prog_correct
    FROM answered
    JOIN cells USING (cell)
)

SELECT
    unnest(cell),
    slice AS steps,
    seeds,
    accuracies.* EXCLUDE (evaluation_id, slice),
    CASE WHEN slice = 'all' THEN worst_seed_acc END AS worst_seed_acc,
    CASE WHEN slice = 'all' THEN best_seed_acc END AS best_seed_acc,
    model_ids
FROM cells
JOIN accuracy_of_slices('sliced') AS accuracies USING (evaluation_id)
ORDER BY cell, steps
