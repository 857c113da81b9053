-- One row is the latest result of a model at a length, over all test sets.
SELECT *
FROM latest_arithmetic_by('digits')
ORDER BY system, model_id, alignment, digits
