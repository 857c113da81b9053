-- One row is a model on a split in a run, for one deeper cause of errors.
WITH counted AS (
    SELECT evaluation_id, error_cause, count(*) AS n
    FROM stored.finqa_predictions
    WHERE error_type IS NOT NULL
    GROUP BY ALL
)

SELECT *, n / sum(n) OVER (PARTITION BY evaluation_id) AS share
FROM evaluations
JOIN counted USING (evaluation_id)
ORDER BY evaluation_id, n DESC, error_cause
