-- One row is a flow run: its first attempt that succeeded, or else its last failure.
SELECT * EXCLUDE (commit_number), commit_number
FROM stored.runs
QUALIFY row_number() OVER (
    PARTITION BY run_id
    ORDER BY CASE WHEN status = 'completed' THEN commit_number END NULLS LAST, commit_number DESC
) = 1
ORDER BY commit_number
