-- One row is a language model on a split in a run: what became of its requests, and their cost.
SELECT
    run_id, model_id, dataset, split,
    bool_and(outcome != 'failed') AS is_complete,
    count(*) AS requests,
    count(*) FILTER (is_cached) AS cached,
    count(*) FILTER (outcome = 'cut_off') AS cut_off,
    count(*) FILTER (outcome = 'refused') AS refused,
    count(*) FILTER (outcome = 'empty') AS empty,
    count(*) FILTER (outcome = 'too_long') AS too_long,
    count(*) FILTER (outcome = 'failed') AS failed_requests,
    sum(prompt_tokens)::BIGINT AS prompt_tokens,
    sum(reply_tokens)::BIGINT AS reply_tokens,
    median(latency) AS median_latency,
    sum(cost) AS cost,
    sum(cost * (NOT is_cached)::INT) AS paid
FROM replies
GROUP BY ALL
ORDER BY model_id, dataset, split, run_id
