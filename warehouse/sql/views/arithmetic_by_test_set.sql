-- One row is the latest result of a model on a test set, over all lengths.
WITH pooled AS (
    SELECT
        model_id, system, alignment, test_set,
        sum(n)::BIGINT AS n,
        sum(correct) / sum(n) AS accuracy,
        weighted_avg(difference_ratio, n) AS difference_ratio
    FROM arithmetic_accuracy
    WHERE is_latest
    GROUP BY ALL
)

SELECT
    *,
    wilson_low(accuracy, n) AS accuracy_low,
    wilson_high(accuracy, n) AS accuracy_high
FROM pooled
ORDER BY system, model_id, alignment, test_set
