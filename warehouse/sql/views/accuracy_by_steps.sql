-- One row is a model on a split in a run, for gold programs of 1, 2 or 3+ steps.
WITH sliced AS (
    SELECT
        evaluation_id,
        step_group(gold_steps) AS slice,
        page_id,
        exe_correct,
        prog_correct
    FROM stored.finqa_predictions
)

SELECT * RENAME (slice AS steps)
FROM evaluations
JOIN accuracy_of_slices('sliced') USING (evaluation_id)
ORDER BY evaluation_id, steps
