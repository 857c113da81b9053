-- One end of Wilson's score interval, z standard errors away.
CREATE OR REPLACE MACRO wilson_bound(p, n, z) AS
    (p + z * z / (2 * n) + z * sqrt(p * (1 - p) / n + z * z / (4 * n * n))) / (1 + z * z / n)
