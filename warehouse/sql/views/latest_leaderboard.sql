-- One row is the latest result of a model on a split. One with gold facts has a row of its own.
SELECT *
FROM leaderboard
WHERE is_latest
