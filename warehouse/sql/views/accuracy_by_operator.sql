-- One row is a model on a split in a run, for gold programs that use an operator. A question
-- counts once under each operator that it uses.
WITH sliced AS (
    SELECT
        evaluation_id,
        unnest(list_distinct(gold_operators)) AS slice,
        page_id,
        exe_correct,
        prog_correct
    FROM stored.finqa_predictions
)

SELECT * RENAME (slice AS operator)
FROM evaluations
JOIN accuracy_of_slices('sliced') USING (evaluation_id)
ORDER BY evaluation_id, operator
