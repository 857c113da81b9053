-- For each dataset and split that two names both have results on, the evaluation of each.
CREATE OR REPLACE MACRO paired_results(name_a, name_b) AS TABLE
WITH sides AS (
    SELECT *, 'a' AS side FROM results_named(name_a)
    UNION ALL
    SELECT *, 'b' FROM results_named(name_b)
),
best AS (
    FROM sides
    QUALIFY row_number() OVER (
        PARTITION BY side, dataset, split, CASE WHEN by_run THEN evaluation_id END
        ORDER BY facts = 'gold', NOT is_latest, evaluation_id DESC
    ) = 1
)
SELECT
    b.run_id, a.run_id AS previous_run_id, b.model_id, b.dataset, b.split, b.facts, b.is_latest,
    a.evaluation_id AS evaluation_a, b.evaluation_id AS evaluation_b, a.model_id AS model_a
FROM best AS a
JOIN best AS b USING (dataset, split)
WHERE a.side = 'a' AND b.side = 'b'
