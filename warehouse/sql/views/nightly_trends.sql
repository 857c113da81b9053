-- One row is a model on a FinQA split or an arithmetic test set, in a nightly run.
WITH arithmetic AS (
    SELECT
        run_id, model_id, system, test_set,
        sum(n)::BIGINT AS n,
        sum(correct) / sum(n) AS accuracy
    FROM arithmetic_accuracy
    GROUP BY ALL
),

results AS (
    SELECT
        'finqa' AS task, run_id, model_id, system, dataset || ' ' || split AS test_set, n,
        exe_acc AS accuracy, exe_low AS accuracy_low, exe_high AS accuracy_high
    FROM leaderboard
    WHERE facts = 'retrieved'
    UNION ALL
    SELECT
        'arithmetic', *, wilson_low(accuracy, n), wilson_high(accuracy, n)
    FROM arithmetic
)

SELECT
    runs.finished_at,
    results.*,
    accuracy - lag(accuracy) OVER (
        PARTITION BY task, test_set ORDER BY runs.commit_number
    ) AS accuracy_change
FROM results
JOIN runs USING (run_id)
LEFT JOIN runs AS parents ON parents.run_id = runs.parent_run_id
WHERE runs.flow LIKE 'nightly%' OR parents.flow LIKE 'nightly%'
ORDER BY runs.commit_number, task, test_set
