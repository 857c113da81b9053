-- One row is a nightly run, with its verdict. A night that stopped early has its error instead.
WITH checks AS (
    SELECT parent_run_id AS run_id, list(run_id ORDER BY commit_number) AS check_run_ids
    FROM runs
    WHERE flow = 'nightly-check'
    GROUP BY parent_run_id
)

SELECT
    runs.run_id,
    finished_at,
    status = 'completed' AS is_well,
    coalesce(verdict, error) AS verdict,
    coalesce(check_run_ids, []) AS check_run_ids,
    commit_number = max(commit_number) OVER () AS is_latest
FROM runs
LEFT JOIN stored.nights USING (commit_number)
LEFT JOIN checks ON checks.run_id = runs.run_id
WHERE flow = 'nightly'
ORDER BY commit_number
