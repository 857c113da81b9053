-- One row is a record of the rule set that was last synthesized: a window and its rewrite, or a
-- worked step, whose family starts with `worked_`.
SELECT * EXCLUDE (commit_number)
FROM stored.rule_records
WHERE commit_number = (SELECT max(commit_number) FROM stored.rule_records)
