-- The upper end of the 95% Wilson interval of an accuracy p over n independent answers.
CREATE OR REPLACE MACRO wilson_high(p, n) AS 1 - wilson_low(1 - p, n)
