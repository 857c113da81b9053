-- One row is a problem of the arithmetic test sets that were last synthesized.
SELECT * EXCLUDE (commit_number)
FROM stored.arithmetic_test_sets
WHERE commit_number = (SELECT max(commit_number) FROM stored.arithmetic_test_sets)
