-- Two evaluations' answers side by side, for each evaluation_a and evaluation_b in the named
-- relation. `change` is null where they agree.
CREATE OR REPLACE MACRO paired_answers(relation) AS TABLE
SELECT
    pairs.*,
    b.example_id,
    b.page_id,
    CASE
        WHEN b.exe_correct AND NOT a.exe_correct THEN 'fixed'
        WHEN a.exe_correct AND NOT b.exe_correct THEN 'broke'
        WHEN (a.predicted_program, a.predicted_answer)
            IS DISTINCT FROM (b.predicted_program, b.predicted_answer) THEN 'changed'
    END AS change,
    b.question,
    b.gold_program,
    b.gold_answer,
    a.predicted_program AS program_a,
    b.predicted_program AS program_b,
    a.predicted_answer AS answer_a,
    b.predicted_answer AS answer_b,
    a.exe_correct AS correct_a,
    b.exe_correct AS correct_b,
    a.gold_answer IS DISTINCT FROM b.gold_answer AS is_relabelled
FROM query_table(relation) AS pairs
JOIN stored.finqa_predictions AS a ON a.evaluation_id = pairs.evaluation_a
JOIN stored.finqa_predictions AS b
    ON b.evaluation_id = pairs.evaluation_b AND b.example_id = a.example_id
