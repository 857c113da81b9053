-- One row is a model on a split in a run, for gold programs of 1, 2 or 3+ steps.
WITH sliced AS (
    SELECT
        evaluation_id,
        CASE WHEN gold_steps > 3 THEN 3 ELSE gold_steps END AS slice,
        page_id,
        exe_correct,
        prog_correct
    FROM stored.finqa_predictions
)

SELECT
    evaluations.*,
    CASE WHEN slice = 3 THEN '3+' ELSE slice::VARCHAR END AS steps,
    accuracies.* EXCLUDE (evaluation_id, slice)
FROM evaluations
JOIN accuracy_of_slices('sliced') AS accuracies USING (evaluation_id)
ORDER BY evaluation_id, steps
