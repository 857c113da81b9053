-- One row is a figure of a company's statements, as `finreason statements` gives them from its stored
-- reports: as last restated, in printed order.
SELECT * EXCLUDE (commit_number, run_id, is_quarterly)
FROM stored.statement_cells
SEMI JOIN runs USING (commit_number)
QUALIFY commit_number = max(commit_number) OVER (PARTITION BY company_key) AND NOT is_quarterly
ORDER BY company, statement DESC, position, period_end
