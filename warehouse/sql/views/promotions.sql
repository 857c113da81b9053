-- One row is a model being made champion.
SELECT
    promoted.* EXCLUDE (commit_number),
    row_number() OVER (
        PARTITION BY kind ORDER BY commit_number DESC, promoted_at DESC
    ) = 1 AS is_champion
FROM stored.promotions AS promoted
SEMI JOIN runs USING (commit_number)
ORDER BY commit_number, promoted_at
