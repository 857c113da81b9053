-- One row is a question that was answered differently in a run (b) than before (a): in a nightly
-- run, on the night before; otherwise, by the same model. For any two results, select from
-- `questions_that_differ(a, b)`.
WITH successive AS (
    SELECT
        run_id,
        is_nightly AND lag(run_id) OVER by_night IS NOT NULL AS follows_a_night,
        CASE WHEN follows_a_night THEN lag(run_id) OVER by_night ELSE lag(run_id) OVER history END
            AS previous_run_id,
        model_id, dataset, split, facts, is_latest,
        CASE
            WHEN follows_a_night THEN lag(evaluation_id) OVER by_night
            ELSE lag(evaluation_id) OVER history
        END AS evaluation_a,
        evaluation_id AS evaluation_b
    FROM evaluations
    JOIN (SELECT run_id, flow LIKE 'nightly%' AS is_nightly FROM runs) USING (run_id)
    WINDOW
        history AS (
            PARTITION BY model_id, dataset, split, facts, solver, is_part ORDER BY evaluation_id
        ),
        by_night AS (PARTITION BY is_nightly, dataset, split, facts, solver ORDER BY evaluation_id)
)
SELECT * EXCLUDE (follows_a_night, evaluation_a, evaluation_b)
FROM paired_answers('successive')
WHERE change IS NOT NULL
