-- One row is the latest result of a model on a test set, over all lengths.
SELECT *
FROM latest_arithmetic_by('test_set')
ORDER BY system, model_id, alignment, test_set
