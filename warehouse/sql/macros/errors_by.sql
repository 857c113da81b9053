-- Each evaluation's wrong answers, counted by the named column of finqa_predictions.
CREATE OR REPLACE MACRO errors_by(kind) AS TABLE
WITH counted AS (
    SELECT evaluation_id, COLUMNS([kind]), count(*) AS n
    FROM stored.finqa_predictions
    WHERE error_type IS NOT NULL
    GROUP BY ALL
)

SELECT *, n / sum(n) OVER (PARTITION BY evaluation_id) AS share
FROM evaluations
JOIN counted USING (evaluation_id)
