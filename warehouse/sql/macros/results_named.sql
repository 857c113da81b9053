-- The evaluations that a name stands for: a model's id or its start, a system, a run's id or its
-- start, or `champion`. An unknown name is an error.
CREATE OR REPLACE MACRO results_named(wanted) AS TABLE
WITH candidates AS (
    SELECT
        evaluations.*,
        wanted IN (run_id, coalesce(parent_run_id, ''))
            OR length(wanted) >= 8
                AND (starts_with(run_id, wanted) OR starts_with(coalesce(parent_run_id, ''), wanted))
            AS by_run,
        by_run
            OR wanted IN (model_id, coalesce(system, ''))
            OR wanted = 'champion' AND model_id IN (SELECT model_id FROM models WHERE is_champion)
            AS is_meant
    FROM evaluations
    JOIN (SELECT run_id, parent_run_id FROM runs) USING (run_id)
    WHERE is_meant OR (
        length(wanted) >= 8 AND wanted LIKE '%-%' AND starts_with(model_id, wanted)
        -- One language model's name often begins another's.
        AND (NOT contains(coalesce(system, ''), ':') OR starts_with(wanted, system || '@'))
    )
),
found AS (
    SELECT * EXCLUDE (is_meant) FROM candidates QUALIFY is_meant OR NOT bool_or(is_meant) OVER ()
),
checked AS (
    SELECT CASE
        WHEN count(*) > 0 THEN true
        ELSE error('No model, system or run called ' || wanted || ' has results.')
    END AS is_known
    FROM found
)
SELECT found.* FROM checked LEFT JOIN found ON true WHERE is_known
