-- The evaluations that a name stands for: a model's id or its start, a system, a run's id or its
-- start, or `champion`. An unknown name is an error.
CREATE OR REPLACE MACRO results_named(wanted) AS TABLE
WITH found AS (
    SELECT
        evaluations.*,
        wanted IN (run_id, coalesce(parent_run_id, ''))
            OR length(wanted) >= 8
                AND (starts_with(run_id, wanted) OR starts_with(coalesce(parent_run_id, ''), wanted))
            AS by_run
    FROM evaluations
    JOIN (SELECT run_id, parent_run_id FROM runs) USING (run_id)
    WHERE by_run
        OR wanted IN (model_id, system)
        OR (length(wanted) >= 8 AND wanted LIKE '%-%' AND starts_with(model_id, wanted))
        OR (wanted = 'champion' AND model_id IN (SELECT model_id FROM models WHERE is_champion))
),
checked AS (
    SELECT if(count(*) = 0, error('No model, system or run called ' || wanted || ' has results.'), true)
        AS is_known
    FROM found
)
SELECT found.* FROM checked LEFT JOIN found ON true WHERE is_known
