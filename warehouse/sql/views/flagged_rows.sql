-- One row is a question that a run's validation quarantined or flagged, for one reason.
SELECT * EXCLUDE (commit_number)
FROM stored.flagged_rows
SEMI JOIN runs USING (commit_number)
