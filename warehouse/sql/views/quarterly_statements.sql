-- One row is a figure of `finreason statements --quarterly`, from the company's stored reports.
SELECT * EXCLUDE (commit_number, run_id, is_quarterly)
FROM stored.statement_cells
SEMI JOIN runs USING (commit_number)
QUALIFY commit_number = max(commit_number) OVER (PARTITION BY company_key) AND is_quarterly
ORDER BY company, statement DESC, position, period_end
