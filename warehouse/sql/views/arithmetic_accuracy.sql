-- One row is a model on a test set at a length, in a run. Smoke never replaces a full run.
WITH counted AS (
    SELECT
        commit_number, run_id, model_id, system, alignment, test_set, digits,
        count(*) AS n,
        count(*) FILTER (problems.correct) AS correct,
        count(*) FILTER (problems.correct) / count(*) AS accuracy,
        avg(difference_ratio) AS difference_ratio
    FROM stored.arithmetic_predictions AS problems
    GROUP BY ALL
)

SELECT
    counted.* EXCLUDE (commit_number),
    wilson_low(accuracy, n) AS accuracy_low,
    wilson_high(accuracy, n) AS accuracy_high,
    runs.finished_at,
    commit_number = first_value(commit_number) OVER (
        PARTITION BY counted.model_id, test_set, alignment
        ORDER BY arithmetic_is_smoke(runs.config), commit_number DESC
    ) AS is_latest,
    arithmetic_is_smoke(runs.config) AS is_part
FROM counted
JOIN runs USING (commit_number)
ORDER BY commit_number, counted.model_id, test_set, digits
