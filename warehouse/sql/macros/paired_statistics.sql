-- For each evaluation_a and evaluation_b in the named relation: McNemar's test with a continuity
-- correction, clustered by page. The interval holds the differences that this same test would not
-- reject, so it leaves out 0 exactly when p_value is under 0.05. `left_out` are questions' ids.
CREATE OR REPLACE MACRO paired_statistics(pairing, left_out := []::VARCHAR[]) AS TABLE
WITH pages AS (
    SELECT
        evaluation_a, evaluation_b,
        count(*)::DOUBLE AS size,
        sum(correct_a::INT)::DOUBLE AS right_a,
        sum(correct_b::INT - correct_a::INT)::DOUBLE AS gain
    FROM paired_answers(pairing)
    WHERE NOT list_contains(left_out, example_id)
    GROUP BY evaluation_a, evaluation_b, page_id
),
sums AS (
    SELECT
        evaluation_a, evaluation_b,
        sum(size) AS questions, sum(right_a) AS rights, sum(gain) AS gains,
        sum(gain * gain) AS squares, sum(gain * size) AS products,
        pow(sum(size), 2) - 3.841459 * sum(size * size) AS room
    FROM pages
    GROUP BY ALL
)
SELECT
    evaluation_a, evaluation_b,
    questions::BIGINT AS n,
    rights / questions AS accuracy_a,
    (rights + gains) / questions AS accuracy_b,
    gains / questions AS difference,
    greatest(-1, score_bound(gains - 1, questions, squares, products, room, -1)) AS low,
    least(1, score_bound(gains + 1, questions, squares, products, room, 1)) AS high,
    CASE
        WHEN room > 0 AND abs(gains) > 1 THEN two_sided_p((abs(gains) - 1) / sqrt(squares)) ELSE 1
    END AS p_value,
    p_value < 0.05 AS is_significant
FROM sums
