-- Each evaluation on whole reports, sliced by `question_kind`, by `report_format`, or by `all`.
CREATE OR REPLACE MACRO report_scores_by(slicing) AS TABLE
WITH sliced AS (
    SELECT
        evaluation_id, page_id, exe_correct, prog_correct, confidence,
        CASE slicing
            WHEN 'question_kind' THEN question_kind
            WHEN 'report_format' THEN report_format
            ELSE 'all'
        END AS slice,
        gold_answer IS NOT NULL AS is_answerable,
        predicted_answer IS NOT NULL AS is_answered
    FROM stored.finqa_predictions
    WHERE report_format IS NOT NULL
),

counted AS (
    SELECT
        evaluation_id,
        slice,
        count(*) FILTER (is_answerable) AS answerable,
        avg(exe_correct::INT) FILTER (is_answerable) AS answerable_acc,
        count(*) FILTER (is_answered) AS answered,
        avg(exe_correct::INT) FILTER (is_answered) AS "precision",
        count(*) FILTER (NOT is_answered) AS declined,
        avg(exe_correct::INT) FILTER (NOT is_answerable) AS unanswerable_declined,
        avg(confidence) AS mean_confidence,
        count(*) FILTER (confidence >= 0.9) AS confident,
        avg(exe_correct::INT) FILTER (confidence >= 0.9) AS confident_precision,
        avg(pow(confidence - exe_correct::INT, 2)) AS brier_score
    FROM sliced
    GROUP BY ALL
)

SELECT * EXCLUDE (prog_acc, prog_low, prog_high)
FROM evaluations
JOIN accuracy_of_slices('sliced') USING (evaluation_id)
JOIN counted USING (evaluation_id, slice)
