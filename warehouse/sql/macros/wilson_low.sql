-- The lower end of the 95% Wilson interval of an accuracy p over n independent answers.
CREATE OR REPLACE MACRO wilson_low(p, n, z := 1.959964::DOUBLE) AS CASE
    WHEN p = 0 THEN 0
    ELSE (n * p + z * z / 2 - z * sqrt(n * p * (1 - p) + z * z / 4)) / (n + z * z)
END
