-- The questions that two runs answered differently, with the columns of `changed_questions`.
CREATE OR REPLACE MACRO questions_that_differ(run_a, run_b) AS TABLE
WITH chosen AS (
    SELECT
        b.run_id, a.run_id AS previous_run_id, b.model_id, b.dataset, b.split, b.facts, b.is_latest,
        a.evaluation_id AS evaluation_a, b.evaluation_id AS evaluation_b
    FROM evaluations AS a
    JOIN evaluations AS b USING (dataset, split)
    WHERE a.run_id = run_a AND b.run_id = run_b
)

SELECT * EXCLUDE (evaluation_a, evaluation_b)
FROM paired_answers('chosen')
WHERE change IS NOT NULL
