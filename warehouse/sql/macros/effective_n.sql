-- An aggregate over pages: how many independent answers the clustered ones are worth, never more
-- than there are. Where no variance can be measured, a page's answers count as fully correlated.
CREATE OR REPLACE MACRO effective_n(correct, n) AS CASE
    WHEN count(*) = 1 OR sum(correct) IN (0, sum(n)) THEN pow(sum(n), 2) / sum(n * n)
    ELSE least(
        sum(n),
        sum(correct) * (sum(n) - sum(correct)) / pow(sum(n), 2)
            / greatest(clustered_variance(correct, n), 1e-12)
    )
END
