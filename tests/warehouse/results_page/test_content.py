from finreason.warehouse.results_page.content import read_content


def test_detail_is_for_the_champion_and_each_systems_best_on_dev(store, predictions):
    store(
        promotions=[{"kind": "finqa", "model_id": "champion"}],
        finqa_predictions=[
            row
            for model_id, system, dev, test in (
                ("champion", "rmmanr", "--", "+-"),
                ("its rival", "rmmanr", "++", "+-"),
                ("best on dev", "ranker", "+-", "--"),
                ("best on test", "ranker", "--", "+-"),
            )
            for split, verdicts in (("dev", dev), ("test", test))
            for row in predictions(verdicts, model_id=model_id, system=system, split=split)
        ],
    )
    content = read_content()
    on_test = [row["model_id"] for row in content["steps"] if row["split"] == "test"]
    assert on_test == ["champion", "best on dev"]
    assert len(content["leaderboard"]) == 8
    assert len(content["mistakes"]) == 2 + 1 + 1 + 2


def test_a_model_with_detail_on_one_split_has_it_on_the_others_in_the_same_place(
    store, predictions
):
    store(
        finqa_predictions=predictions("++", model_id="better, on dev alone")
        + predictions("+-", model_id="on both")
        + predictions("+-", model_id="on both", split="test")
    )
    places = {(row["model_id"], row["split"]): row["place"] for row in read_content()["steps"]}
    assert places == {
        ("better, on dev alone", "dev"): 1,
        ("on both", "dev"): 2,
        ("on both", "test"): 2,
    }
