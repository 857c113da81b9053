"""The tables that flows print, on literal rows."""

from base64 import b64decode

from finreason.tasks.summary import ablation_summary, question_summaries
from finreason.warehouse.charts import svg_chart
from finreason.warehouse.reader import fetch


def rows_of(summary):
    return fetch(summary.sql, summary.parameters)


def test_each_solver_has_its_own_tables(store, predictions):
    store(finqa_predictions=predictions("- -"))
    store(finqa_predictions=predictions("+ + + -"))
    store(finqa_predictions=predictions("+ - - -", solver="metarule"))
    for solver, accuracy, errors in (("float", 0.75, 1), ("metarule", 0.25, 3)):
        summaries = question_summaries(["m"], "finqa", solver=solver)
        [leader], [], [], [steps], [wrong] = map(rows_of, summaries)
        assert (leader["exe_acc"], steps["exe_acc"], wrong["n"]) == (accuracy, accuracy, errors)
        assert ("MetaRuleGPT" in summaries[0].title) == (solver == "metarule")


def test_a_tables_artifact_key_does_not_depend_on_what_was_published_before():
    def keys(datasets):
        return [own.key for own in question_summaries(["m"], datasets)]

    assert keys("finqa")[0] == keys("mine")[0] == "leaderboard"
    assert keys("filing_questions")[0] == keys("sample_filings")[0] == "leaderboard-on-filings"
    assert keys("my_own,finqa") == keys("finqa") + [f"{key}-on-my-own" for key in keys("finqa")]


def test_an_error_types_share_is_of_all_the_wrong_answers(store, predictions):
    rows = list(predictions("+ - - - -"))
    for row, kind in zip(rows[1:], ["operator"] * 3 + ["operand"], strict=True):
        row["error_type"] = kind
    store(finqa_predictions=rows)
    errors = question_summaries(["m"], "finqa")[-1]
    chart = svg_chart(errors.title, errors.chart, errors.sql, errors.parameters)
    assert "75.0% of 4" in b64decode(chart.partition(",")[2]).decode()


def test_the_ablation_table_has_one_recipe_with_accuracy_by_steps(store, predictions):
    for recipe in ("ours", "another"):
        for heads, verdicts in ((2, "+ - -"), (4, "- + -")):
            name = f"{recipe} {heads}"
            cell = {"system": "manr", "profile": "quick", "encoder": "e", "heads": heads}
            store(
                models=[{"model_id": name, "recipe_hash": recipe, **cell}],
                finqa_predictions=predictions(verdicts, model_id=name, gold_steps=(1, 2, 3)),
            )
    table = rows_of(ablation_summary(["ours 2", "ours 4"], "finqa", "quick"))
    columns = ("setting", "one_step", "two_steps", "more_steps")
    assert [tuple(map(row.get, columns)) for row in table] == [("2", 1, 0, 0), ("4", 0, 1, 0)]
