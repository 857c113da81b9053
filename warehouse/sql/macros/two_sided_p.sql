-- The chance that a standard normal variable is further than z from 0 (Abramowitz and Stegun,
-- 26.2.17).
CREATE OR REPLACE MACRO two_sided_p(z) AS 2 * exp(-z * z / 2) / sqrt(2 * pi()) * (
    0.319381530 / (1 + 0.2316419 * z)
    - 0.356563782 / pow(1 + 0.2316419 * z, 2)
    + 1.781477937 / pow(1 + 0.2316419 * z, 3)
    - 1.821255978 / pow(1 + 0.2316419 * z, 4)
    + 1.330274429 / pow(1 + 0.2316419 * z, 5)
)
