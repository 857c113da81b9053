from finreason.flows.parameters import Model, Text
from finreason.tasks.data import answer_file
from finreason.tasks.flow_runs import named_flow
from finreason.tasks.stage import this_run_id
from finreason.tasks.summary import answers_summary, publish


@named_flow("answer questions")
def answer(questions: Text, model: Model = "champion") -> str:
    """Answer a file of questions about your own reports, and store the answers in the warehouse.

    Args:
        questions: A CSV, JSON or JSONL file with `report` and `question` columns, on the worker.
            A relative path is in the home folder.
    """
    answer_file(questions, model)
    publish(answers_summary())
    return this_run_id()
