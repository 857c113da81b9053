-- One row is a family of rules that a run checked a network on. Every window is checked, so the
-- accuracy is exact and has no interval.
SELECT
    checks.* EXCLUDE (commit_number),
    correct / windows AS accuracy,
    runs.finished_at,
    commit_number = max(commit_number) OVER (PARTITION BY checks.model_id) AS is_latest
FROM stored.certificates AS checks
JOIN runs USING (commit_number)
