"""What language models were asked, and what they replied."""

from finreason.warehouse.schemas.columns import (
    DATASET,
    FLAG,
    INTEGER,
    MODEL_ID,
    NUMBER,
    SPLIT,
    TEXT,
    table,
)

TABLES = {
    "replies": table(
        model_id=MODEL_ID,
        dataset=DATASET,
        split=SPLIT,
        example_id=(TEXT, "The question's id in its dataset, or the arithmetic problem."),
        sample=(INTEGER, "Which of the question's samples, from 0."),
        prompt=(TEXT, "The messages that were sent, as JSON."),
        reply=(TEXT, "What the model wrote; or why the request failed, or did not fit."),
        outcome=(TEXT, "`replied`, `cut_off`, `refused`, `empty`, `too_long` or `failed`."),
        prompt_tokens=(INTEGER, "Tokens read, by the model's own count."),
        reply_tokens=(INTEGER, "Tokens written."),
        latency=(NUMBER, "Seconds until the reply, with retries; for a local model, its batch's."),
        cost=(NUMBER, "The price of the tokens, if prices were given."),
        is_cached=(FLAG, "Whether the reply was already in the cache, and so not paid for again."),
    ),
}
