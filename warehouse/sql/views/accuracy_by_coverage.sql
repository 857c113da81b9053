-- One row is the latest result of a model on a split, if it answered only its most confident
-- tenth, two tenths and so on. Answers of equal confidence stay together.
WITH ranked AS (
    SELECT
        evaluation_id, page_id, exe_correct, prog_correct, confidence,
        count(*) OVER (PARTITION BY evaluation_id) AS total,
        rank() OVER (PARTITION BY evaluation_id ORDER BY confidence DESC NULLS LAST) AS place
    FROM stored.finqa_predictions
    SEMI JOIN (FROM evaluations WHERE is_latest) USING (evaluation_id)
),

thresholds AS (
    SELECT DISTINCT evaluation_id, total, min(confidence) AS min_confidence
    FROM ranked, generate_series(1, 10) AS levels (tenths)
    WHERE place <= ceil(total * tenths / 10)
    GROUP BY evaluation_id, total, tenths
),

sliced AS (
    SELECT evaluation_id, min_confidence AS slice, page_id, exe_correct, prog_correct
    FROM ranked
    JOIN thresholds USING (evaluation_id)
    WHERE confidence >= min_confidence
)

SELECT
    evaluations.*,
    min_confidence,
    n / total AS coverage,
    accuracies.* EXCLUDE (evaluation_id, slice)
FROM evaluations
JOIN accuracy_of_slices('sliced') AS accuracies USING (evaluation_id)
JOIN thresholds USING (evaluation_id)
WHERE min_confidence = slice
ORDER BY evaluation_id, coverage
