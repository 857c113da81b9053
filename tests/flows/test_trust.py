"""A team's first weeks with a dataset of its own, through the real commands and flows."""

import json
import re

import pytest

from finreason.rules.questions.sample import sample_dataset

pytestmark = pytest.mark.e2e


def own_questions():
    """They take every difference the other way round, so that learning them costs on FinQA."""
    rows = []
    for own in sample_dataset(5, {"train": 900, "dev": 1, "test": 1}).splits["train"]:
        program = re.sub(r"^subtract\((.*?), (.*?)\)", r"subtract(\2, \1)", own.gold.program)
        page = own.question.page
        if program != own.gold.program:
            row = {"id": own.id, "question": own.question.text, "program": program}
            rows.append(row | {"pre_text": page.before, "table": page.table})
            rows[-1]["post_text"] = page.after
    return rows


def test_a_team_can_trust_its_dataset_its_champion_and_the_nightly_verdict(site):
    site.up()

    def command(line, status=0):
        result = site.command(line, PREFECT_API_URL=f"{site.address}/api")
        assert result.returncode == status, result.stderr
        return " ".join((result.stdout + result.stderr).split())

    def add(rows, flags=""):
        (site.folder / "mine.jsonl").write_text("\n".join(map(json.dumps, rows)))
        command(f"dataset add mine mine.jsonl {flags}")
        stored = json.loads((site.home / "datasets/mine/prepared.json").read_text())
        return {row[0]: split for split, rows in stored["splits"].items() for row in rows}

    def champion():
        return site.sql("from promotions where kind = 'finqa' and is_champion")[0]["model_id"]

    # A worse champion can be chosen, but both the command and the night say so.
    command("train ranker --profile smoke --dataset finqa --split dev")
    assert re.search(
        r"is worse than \S+shipped\S+ [\d.]+% against", command("models promote ranker")
    )
    base = champion()
    assert "is worse than the earlier champion" in command("nightly --profile smoke", status=1)
    command("evaluate --force")

    # A gain on the team's own questions does not excuse a loss on FinQA.
    questions = own_questions()
    first = add(questions[:150])
    command("policy --no-require-significance --data-tolerance 1")
    printed = command(f"run --profile smoke --dataset mine --start-from {base}")
    assert f"{base} stays champion, because of finqa" in printed
    assert "the gate's findings" in printed
    decisions = site.sql("from gate_decisions where decision = 'refused'")
    assert {row["dataset"]: row["passes"] for row in decisions} == {"mine": True, "finqa": False}
    [run] = site.sql("from runs where flow = 'pipeline'")
    assert "refused" in site.artifacts(run["run_id"])["promotion"]
    command("train ranker --profile smoke --dataset mine --gate-tolerance 1")
    tuned = champion()
    assert site.sql("select base_model from models where model_id = ?", tuned) == [
        {"base_model": base}
    ]

    # The night checks both datasets, and a new champion that the gate chose is no regression.
    verdict = command("nightly --profile smoke")
    assert re.search(f"on finqa dev, after [^:]* before: the model changed from {base}", verdict)
    assert "on mine dev" in verdict

    # The file grows and loses a line. No page moves, and the night says what happened.
    deleted = next(key for key, split in first.items() if split == "train")
    second = add([row for row in questions[:220] if row["id"] != deleted], "--replace")
    assert first.items() - second.items() == {(deleted, "train")}
    added = sum(second[key] == "dev" for key in second.keys() - first.keys())
    night = site.trigger("nightly", profile="smoke")
    assert site.ending(night)["type"] == "COMPLETED"
    for said in (site.logs(night), site.artifacts(night)["verdict"]):
        assert f"the night before: {added} questions added, none flipped." in said
    assert [row["is_well"] for row in site.sql("from nights")] == [False, True, True]
    assert f"{added} questions added" in site.sql("from nights where is_latest")[0]["verdict"]
    board = site.sql("select model_id, trained_on from latest_leaderboard where dataset = 'mine'")
    assert board == [{"model_id": tuned, "trained_on": 0}]

    # A sweep goes to the workers, and touches neither test nor the champion.
    options = {"variant": "ranker", "profile": "smoke", "tag": "rates"}
    sweep = site.trigger("sweep", options=options, learning_rates="1e-3, 2e-3", dataset="mine")
    assert site.ending(sweep)["type"] == "COMPLETED", site.logs(sweep)
    assert sum(child["work_pool_name"] == "gpu" for child in site.children(sweep)) == 2
    sql = """select learning_rate, split from models join leaderboard using (model_id)
        where tag = 'rates' order by all"""
    assert [tuple(row.values()) for row in site.sql(sql)] == [(1e-3, "dev"), (2e-3, "dev")]
    assert len(json.loads(site.artifacts(sweep)["sweep"])) == 2
    assert champion() == tuned
