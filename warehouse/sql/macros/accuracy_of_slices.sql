-- Accuracies with 95% intervals clustered by page, for each evaluation_id and slice in the named
-- relation. It needs those two columns, page_id, exe_correct and prog_correct. Whole reports have
-- no labelled programs, so their program accuracy is null.
CREATE OR REPLACE MACRO accuracy_of_slices(relation) AS TABLE
WITH pages AS (
    SELECT
        evaluation_id,
        slice,
        count(*)::DOUBLE AS questions,
        sum(coalesce(exe_correct, false)::DOUBLE) AS exe_right,
        sum(prog_correct::DOUBLE) AS prog_right
    FROM query_table(relation)
    GROUP BY evaluation_id, slice, hash(page_id)
),

slices AS (
    SELECT
        evaluation_id,
        slice,
        sum(questions)::BIGINT AS n,
        sum(exe_right) / sum(questions) AS exe_acc,
        sum(prog_right) / sum(questions) AS prog_acc,
        effective_n(exe_right, questions) AS exe_n,
        effective_n(prog_right, questions) AS prog_n
    FROM pages
    GROUP BY evaluation_id, slice
)

SELECT
    * EXCLUDE (exe_n, prog_n),
    wilson_low(exe_acc, exe_n) AS exe_low,
    wilson_high(exe_acc, exe_n) AS exe_high,
    wilson_low(prog_acc, prog_n) AS prog_low,
    wilson_high(prog_acc, prog_n) AS prog_high
FROM slices
