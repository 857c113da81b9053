-- One row is an answer to a question about one of your own reports.
SELECT * EXCLUDE (commit_number)
FROM stored.answers
SEMI JOIN runs USING (commit_number)
