-- One row is a challenger beside the champion, on one dataset's dev split.
SELECT * EXCLUDE (commit_number)
FROM stored.gate_decisions
SEMI JOIN runs USING (commit_number)
