-- One row is a model on a split in a run, for its retriever's best 3 or 5 facts. Only questions
-- with labelled facts count.
WITH pages AS (
    SELECT
        evaluation_id,
        k,
        count(*) AS questions,
        sum(CASE k WHEN 3 THEN recall_at_3 ELSE recall_at_5 END) AS found
    FROM stored.finqa_predictions, (VALUES (3), (5)) AS depths (k)
    WHERE recall_at_3 IS NOT NULL
    GROUP BY evaluation_id, k, page_id
),

recalls AS (
    SELECT
        evaluation_id,
        k,
        sum(questions)::BIGINT AS n,
        sum(found) / sum(questions) AS fact_recall,
        effective_n(found, questions) AS recall_n
    FROM pages
    GROUP BY evaluation_id, k
)

SELECT
    * EXCLUDE (recall_n),
    wilson_low(fact_recall, recall_n) AS recall_low,
    wilson_high(fact_recall, recall_n) AS recall_high
FROM evaluations
JOIN recalls USING (evaluation_id)
ORDER BY evaluation_id, k
