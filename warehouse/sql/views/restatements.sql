-- One row is a figure of a statement that a filing printed differently from the filing before it.
WITH latest AS (
    SELECT company_key, max(commit_number) AS commit_number
    FROM stored.statement_cells
    SEMI JOIN runs USING (commit_number)
    GROUP BY company_key
)
SELECT * EXCLUDE (commit_number)
FROM stored.restatements
SEMI JOIN latest USING (company_key, commit_number)
