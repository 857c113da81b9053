-- Whether b is better than a, on each dataset and split that both have results on. Each is named
-- as for `finreason compare`.
CREATE OR REPLACE MACRO paired_test(name_a, name_b) AS TABLE
WITH tested AS (FROM paired_results(name_a, name_b))
SELECT dataset, split, model_a, model_id AS model_b, found.* EXCLUDE (evaluation_a, evaluation_b)
FROM tested
JOIN paired_statistics('tested') AS found USING (evaluation_a, evaluation_b)
ORDER BY dataset, split
