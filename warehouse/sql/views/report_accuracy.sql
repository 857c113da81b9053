-- One row is `ask`, with a model behind it, on a split of a dataset of whole reports in a run.
SELECT * EXCLUDE (slice)
FROM report_scores_by('all')
ORDER BY evaluation_id
