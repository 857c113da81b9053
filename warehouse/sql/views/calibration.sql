-- One row is a model on a split in a run, for its answers in one tenth of the range of confidence.
-- Where confidence can be trusted, `precision` is near `mean_confidence`.
WITH counted AS (
    SELECT
        evaluation_id,
        least(floor(confidence * 10), 9) / 10 AS min_confidence,
        count(*) AS n,
        avg(confidence) AS mean_confidence,
        avg(exe_correct::INT) AS "precision"
    FROM stored.finqa_predictions
    WHERE confidence IS NOT NULL
    GROUP BY ALL
)

SELECT *
FROM evaluations
JOIN counted USING (evaluation_id)
ORDER BY evaluation_id, min_confidence
