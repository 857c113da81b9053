-- An aggregate over pages, each with a total over its n questions: the cluster-robust variance
-- of the mean for a question. Null for one page.
CREATE OR REPLACE MACRO clustered_variance(total, n) AS
    (
        sum(total * total)
        - 2 * sum(total * n) * sum(total) / sum(n)
        + sum(n * n) * pow(sum(total) / sum(n), 2)
    ) / pow(sum(n), 2) * count(*) / nullif(count(*) - 1, 0)
