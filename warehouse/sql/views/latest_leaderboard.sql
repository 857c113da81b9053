-- One row is the latest result of a model on a split, of its dataset's current version. One with
-- gold facts has a row of its own.
SELECT *
FROM leaderboard
ANTI JOIN (FROM dataset_versions WHERE NOT is_current) USING (dataset, dataset_version)
WHERE is_latest
ORDER BY dataset, split, exe_acc DESC, evaluation_id DESC
