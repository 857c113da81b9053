-- One row is a model on a split in a run, for one kind of error.
SELECT *
FROM errors_by('error_type')
ORDER BY evaluation_id, n DESC, error_type
