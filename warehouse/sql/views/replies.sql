-- One row is a request to a language model, with its reply. Those of incomplete runs are here too.
SELECT * EXCLUDE (commit_number)
FROM stored.replies
SEMI JOIN runs USING (commit_number)
