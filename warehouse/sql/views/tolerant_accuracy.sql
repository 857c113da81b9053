-- One row is a model on a split in a run, with rounding or the percent scale forgiven. These are
-- not the official metric.
WITH pages AS (
    SELECT
        evaluation_id,
        count(*) AS questions,
        count(*) FILTER (exe_correct_rounded) AS rounded,
        count(*) FILTER (exe_correct_scaled) AS scaled
    FROM stored.finqa_predictions
    GROUP BY evaluation_id, page_id
),

accuracies AS (
    SELECT
        evaluation_id,
        sum(questions)::BIGINT AS n,
        sum(rounded) / sum(questions) AS rounded_acc,
        effective_n(rounded, questions) AS rounded_n,
        sum(scaled) / sum(questions) AS scaled_acc,
        effective_n(scaled, questions) AS scaled_n
    FROM pages
    GROUP BY evaluation_id
)

SELECT
    * EXCLUDE (rounded_n, scaled_n),
    wilson_low(rounded_acc, rounded_n) AS rounded_low,
    wilson_high(rounded_acc, rounded_n) AS rounded_high,
    wilson_low(scaled_acc, scaled_n) AS scaled_low,
    wilson_high(scaled_acc, scaled_n) AS scaled_high
FROM evaluations
JOIN accuracies USING (evaluation_id)
ORDER BY evaluation_id
