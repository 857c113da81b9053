-- One row is a question that a model answered differently in a run (b) than in its evaluation
-- before (a). For any two runs, select from `questions_that_differ(run_a, run_b)`.
WITH successive AS (
    SELECT
        run_id, lag(run_id) OVER history AS previous_run_id, model_id, dataset, split, facts,
        is_latest, lag(evaluation_id) OVER history AS evaluation_a, evaluation_id AS evaluation_b
    FROM evaluations
    WINDOW history AS (PARTITION BY model_id, dataset, split, facts, solver ORDER BY evaluation_id)
)

SELECT * EXCLUDE (evaluation_a, evaluation_b)
FROM paired_answers('successive')
WHERE change IS NOT NULL
