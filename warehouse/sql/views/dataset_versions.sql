-- One row is a version of a dataset. The current one was added or validated last.
SELECT
    dataset,
    left(data_hash, 12) AS dataset_version,
    min(finished_at) AS added_at,
    max(commit_number) = max(max(commit_number)) OVER (PARTITION BY dataset) AS is_current
FROM runs
WHERE status = 'completed' AND data_hash IS NOT NULL AND dataset != 'rule_records' AND (
    flow = 'dataset-add'
    OR (commit_number, dataset) IN (SELECT DISTINCT (commit_number, dataset) FROM stored.data_quality)
)
GROUP BY dataset, data_hash
ORDER BY dataset, added_at
