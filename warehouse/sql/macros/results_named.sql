-- The evaluations that a name stands for: a model's id or its start, a system for its newest model,
-- a run's id or its start, or `champion`. An unknown name is an error.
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
matching AS (
    SELECT * EXCLUDE (is_meant) FROM candidates QUALIFY is_meant OR NOT bool_or(is_meant) OVER ()
),
-- By its first result, since a champion is evaluated again every night.
newest AS (
    SELECT model_id FROM matching GROUP BY model_id
    ORDER BY model_id = wanted DESC, model_id LIKE '%-shipped-%', min(evaluation_id) DESC
    LIMIT 1
),
found AS (FROM matching WHERE by_run OR wanted = 'champion' OR model_id IN (FROM newest)),
checked AS (
    SELECT CASE
        WHEN count(*) > 0 THEN true
        ELSE error('No model, system or run called ' || wanted || ' has results.')
    END AS is_known
    FROM found
)
SELECT found.* FROM checked LEFT JOIN found ON true WHERE is_known
