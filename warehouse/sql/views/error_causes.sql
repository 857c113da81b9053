-- One row is a model on a split in a run, for one deeper cause of errors.
SELECT *
FROM errors_by('error_cause')
ORDER BY evaluation_id, n DESC, error_cause
