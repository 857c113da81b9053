-- One row is a question that was answered differently in a run (b) than before (a): by the same
-- model, or in a nightly run by the last night's champion. For any two results, select from
-- `questions_that_differ(a, b)`.
WITH successive AS (
    SELECT
        run_id,
        is_nightly AND lag(model_id) OVER nights != model_id AS is_new_champion,
        CASE WHEN is_new_champion THEN lag(run_id) OVER nights ELSE lag(run_id) OVER history END
            AS previous_run_id,
        model_id, dataset, split, facts, is_latest,
        CASE
            WHEN is_new_champion THEN lag(evaluation_id) OVER nights
            ELSE lag(evaluation_id) OVER history
        END AS evaluation_a,
        evaluation_id AS evaluation_b
    FROM evaluations
    JOIN (SELECT run_id, flow LIKE 'nightly%' AS is_nightly FROM runs) USING (run_id)
    WINDOW
        history AS (PARTITION BY model_id, dataset, split, facts, solver ORDER BY evaluation_id),
        nights AS (PARTITION BY is_nightly, dataset, split, facts, solver ORDER BY evaluation_id)
)
SELECT * EXCLUDE (is_new_champion, evaluation_a, evaluation_b)
FROM paired_answers('successive')
WHERE change IS NOT NULL
