-- The questions that two results answered differently, with the columns of `changed_questions`.
-- Each is named as for `finreason compare`.
CREATE OR REPLACE MACRO questions_that_differ(run_a, run_b) AS TABLE
WITH chosen AS (SELECT * EXCLUDE (model_a) FROM paired_results(run_a, run_b))
SELECT * EXCLUDE (evaluation_a, evaluation_b)
FROM paired_answers('chosen')
WHERE change IS NOT NULL
