-- Each model's latest arithmetic results, pooled by the named column of arithmetic_accuracy.
CREATE OR REPLACE MACRO latest_arithmetic_by(kind) AS TABLE
WITH pooled AS (
    SELECT
        model_id, system, alignment, COLUMNS([kind]),
        sum(n)::BIGINT AS n,
        sum(correct) / sum(n) AS accuracy,
        weighted_avg(difference_ratio, n) AS difference_ratio
    FROM arithmetic_accuracy
    WHERE is_latest
    GROUP BY ALL
)

SELECT *, wilson_low(accuracy, n) AS accuracy_low, wilson_high(accuracy, n) AS accuracy_high
FROM pooled
