-- One row is an expectation checked on a split in a run.
SELECT
    checks.* EXCLUDE (commit_number),
    runs.finished_at,
    commit_number = max(commit_number) OVER (PARTITION BY checks.dataset) AS is_latest
FROM stored.data_quality AS checks
JOIN runs USING (commit_number)
