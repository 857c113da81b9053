-- One row is an evaluation on whole reports, for one format of report.
SELECT * RENAME (slice AS report_format)
FROM report_scores_by('report_format')
ORDER BY evaluation_id, report_format
