-- One row is a model on a split in a run, by the official metrics.
WITH sliced AS (
    SELECT evaluation_id, true AS slice, page_id, exe_correct, prog_correct
    FROM stored.finqa_predictions
)

SELECT * EXCLUDE (slice)
FROM evaluations
JOIN accuracy_of_slices('sliced') USING (evaluation_id)
ORDER BY dataset, split, exe_acc DESC, evaluation_id DESC
