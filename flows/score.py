from finreason.flows.parameters import Text
from finreason.tasks.evaluation import score_predictions
from finreason.tasks.flow_runs import named_flow


@named_flow("score predictions")
def score(
    predictions: Text, gold: Text = "", name: Text = "", field: Text = "", replies: bool = False
) -> None:
    """Score a file of anyone's predictions by FinQA's official metrics.

    Args:
        predictions: A JSON, JSONL or CSV file on the worker. A relative path is in the home folder.
        gold: A file of labelled questions. Empty: the prepared split that has the predictions' ids.
        name: Store the result in the warehouse as a system of this name. Empty: only show it.
        field: The field or column that holds the predictions. Empty: found by its name.
        replies: Read them as a language model's replies, with reasoning and code fences.
    """
    score_predictions(predictions, gold, name, field, replies)
