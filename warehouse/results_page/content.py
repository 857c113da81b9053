"""What the report page shows, read from the views at one moment."""

from typing import Any

from duckdb import DuckDBPyConnection

from finreason.warehouse.reader import as_dicts, read

_MAX_FEATURED = 6
_MAX_MISTAKES = 1500  # of one model on one split: more than FinQA's dev or test split holds
_PRECEDENCE = "is_champion DESC, facts = 'external', rating DESC, model_id"

# Detail is given for the champion and each system's best model. Best means on dev where it can,
# so that the page does not choose on test. A model that has detail on one split has it on all.
_FEATURED = f"""
CREATE TEMP TABLE featured AS
WITH rated AS (
    SELECT
        board.*,
        is_champion,
        coalesce(max(exe_acc) FILTER (split = 'dev') OVER model, max(exe_acc) OVER model) AS rating
    FROM latest_leaderboard AS board
    JOIN models USING (model_id)
    WHERE facts != 'gold'
    WINDOW model AS (PARTITION BY model_id, board.dataset)
),
best AS (
    FROM rated
    QUALIFY row_number() OVER (
        PARTITION BY dataset, split, system ORDER BY is_champion DESC, rating DESC, model_id
    ) = 1
),
chosen AS (
    FROM best
    QUALIFY row_number() OVER (PARTITION BY dataset, split ORDER BY {_PRECEDENCE})
        <= {_MAX_FEATURED}
)
SELECT evaluation_id, dense_rank() OVER (PARTITION BY dataset ORDER BY {_PRECEDENCE}) AS place
FROM rated
SEMI JOIN chosen USING (dataset, model_id)
"""
_OF_FEATURED = "JOIN featured USING (evaluation_id) ORDER BY place"

_QUERIES = {
    "leaderboard": """
        WITH sources AS (
            SELECT data_hash, bool_or(data_is_official) AS official FROM runs GROUP BY ALL
        )
        SELECT board.*, is_champion, place, official
        FROM latest_leaderboard AS board
        JOIN models USING (model_id)
        JOIN runs ON runs.run_id = board.run_id
        LEFT JOIN sources ON sources.data_hash = runs.data_hash
        LEFT JOIN featured USING (evaluation_id)
        ORDER BY exe_acc DESC, board.model_id""",
    "steps": f"FROM accuracy_by_steps {_OF_FEATURED}, steps",
    "coverage": f"FROM accuracy_by_coverage {_OF_FEATURED}, coverage",
    "errorTypes": f"FROM error_types {_OF_FEATURED}",
    "errorCauses": f"FROM error_causes {_OF_FEATURED}",
    "recall": f"FROM retrieval_recall {_OF_FEATURED}",
    "asking": f"FROM report_accuracy {_OF_FEATURED}",
    "kinds": f"FROM accuracy_by_kind {_OF_FEATURED}, question_kind",
    "formats": f"FROM accuracy_by_format {_OF_FEATURED}, report_format",
    "calibration": f"FROM calibration {_OF_FEATURED}, min_confidence",
    "ablations": "FROM ablations WHERE steps = 'all' AND facts = 'retrieved'",
    "curves": "FROM training_curves",
    "arithmetic": "FROM arithmetic_by_length WHERE digits > 0",
    "trends": """
        SELECT finished_at, task, test_set, model_id, n, accuracy, accuracy_low, accuracy_high
        FROM nightly_trends
        WHERE finished_at > (SELECT max(finished_at) FROM runs) - INTERVAL 1 YEAR
        ORDER BY finished_at""",
    "mistakes": f"""
        SELECT
            evaluation_id, example_id, question, evidence, gold_program, predicted_program,
            gold_answer, predicted_answer, error_type, error_cause, confidence, decline_reason
        FROM finqa_predictions
        SEMI JOIN featured USING (evaluation_id)
        WHERE NOT exe_correct
        QUALIFY row_number() OVER (
            PARTITION BY evaluation_id ORDER BY confidence DESC, example_id
        ) <= {_MAX_MISTAKES}
        ORDER BY confidence DESC, example_id""",
    "published": "FROM published_results",
}


def read_content() -> dict[str, list[dict[str, Any]]]:
    def run_queries(connection: DuckDBPyConnection) -> dict[str, list[dict[str, Any]]]:
        connection.execute(_FEATURED)
        return {name: as_dicts(connection.execute(sql)) for name, sql in _QUERIES.items()}

    return read(run_queries)
