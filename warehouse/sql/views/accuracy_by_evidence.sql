-- One row is a model on a split in a run, for questions whose evidence is in the table, the text
-- or both.
WITH sliced AS (
    SELECT
        evaluation_id,
        coalesce(evidence_kind, 'unknown') AS slice,
        page_id,
        exe_correct,
        prog_correct
    FROM stored.finqa_predictions
)

SELECT * RENAME (slice AS evidence_kind)
FROM evaluations
JOIN accuracy_of_slices('sliced') USING (evaluation_id)
ORDER BY evaluation_id, evidence_kind
