-- One row is a figure of a stored report, as that report was last read.
SELECT * EXCLUDE (commit_number)
FROM stored.report_facts
SEMI JOIN runs USING (commit_number)
QUALIFY commit_number = max(commit_number) OVER (PARTITION BY file_hash)
