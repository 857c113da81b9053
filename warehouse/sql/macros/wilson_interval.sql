-- The 95% Wilson interval of an accuracy over n independent answers, as a struct of low and high.
CREATE OR REPLACE MACRO wilson_interval(p, n) AS CASE WHEN p IS NOT NULL THEN {
    low: CASE WHEN p = 0 THEN 0 ELSE wilson_bound(p, n, -1.959964) END,
    high: CASE WHEN p = 1 THEN 1 ELSE wilson_bound(p, n, 1.959964) END
} END
