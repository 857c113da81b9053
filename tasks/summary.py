"""The key tables of a run: printed by the command line, and published as Prefect artifacts."""

import re
from collections.abc import Sequence

from prefect.artifacts import create_image_artifact, create_table_artifact
from prefect.logging import get_run_logger
from prefect.runtime import flow_run

from finreason.core.example import names_in
from finreason.core.report_example import OUR_REPORT_DATASETS, SAMPLE_FILINGS
from finreason.tasks.stage import Summary, stage, terminal, this_run_id
from finreason.warehouse.reader import fetch

_MARKUP = re.compile(r"[][<>*`]")  # a description is Markdown, and a title can hold a user's words
_QUESTIONS = (
    "{model_id} on {0}, {split}: {exe_acc:.1%} of {n} answers right "
    "(95% interval {exe_low:.1%} to {exe_high:.1%})."
)
_CELL = "{study}, {system} {setting}: {exe_acc:.1%} of answers right."


def plain_text(text: str) -> str:
    return _MARKUP.sub("", text)


def question_summaries(
    model_ids: Sequence[str], datasets: str, facts: str = "retrieved", solver: str = "float"
) -> list[Summary]:
    names = names_in(datasets)
    suffixes = dict.fromkeys(names[:1], "") | dict.fromkeys(OUR_REPORT_DATASETS, "on-filings")
    return [
        own._replace(key_suffix=suffixes.get(name, f"on-{name}"))
        for name in names
        for own in _summaries(model_ids, name, facts, solver)
    ]


def _summaries(model_ids: Sequence[str], dataset: str, facts: str, solver: str) -> list[Summary]:
    """Every model on the dataset; then, for these models, where they are right and wrong."""
    label = ", ".join(
        [f"{dataset} (synthetic data)" if dataset in ("sample", SAMPLE_FILINGS) else dataset]
        + (["gold facts"] if facts == "gold" else [])
        + (["solved by MetaRuleGPT"] if solver == "metarule" else [])
    )
    newest = """evaluation_id in (
        select max(evaluation_id) from evaluations
        where dataset = ? and (facts = 'gold') = ? and (coalesce(solver, '') = 'metarule') = ?
            and (dataset, dataset_version) not in (
                select (dataset, dataset_version) from dataset_versions where not is_current
            )
        group by model_id, split, facts, is_part
    )"""
    kind = [dataset, facts == "gold", solver == "metarule"]
    chosen, parameters = f"{newest} and model_id in ?", [*kind, list(model_ids) or [""]]
    return [
        Summary(
            f"Leaderboard: {label}",
            "select model_id, split || if(is_part, ' (part)', '') as split, n, exe_acc, exe_low,"
            " exe_high, prog_acc from leaderboard"
            f" where {newest} order by split, exe_acc desc, model_id",
            kind,
            "model_id || ', ' || split, exe_acc, exe_low, exe_high, n",
            lambda row: _QUESTIONS.format(label, **row) if row["model_id"] in model_ids else None,
        ),
        Summary(
            f"Models behind ask: {label}",
            "select distinct model_id, models from evaluations join evaluation_inputs"
            f" using (evaluation_id) where {chosen} and models is not null order by all",
            parameters,
        ),
        Summary(
            f"Questions by kind: {label}",
            "select model_id, split, question_kind, n, exe_acc, answered, precision, declined"
            f" from accuracy_by_kind where {chosen} order by model_id, split, question_kind",
            parameters,
        ),
        Summary(
            f"Accuracy by steps: {label}",
            "select model_id, split, steps, n, exe_acc, prog_acc from accuracy_by_steps"
            f" where {chosen} and steps is not null order by model_id, split, steps",
            parameters,
            "concat_ws(', ', model_id, split, steps), exe_acc, null, null, n",
        ),
        Summary(
            f"Error types: {label}",
            "select model_id, split, error_type, n, share from error_types"
            f" where {chosen} order by model_id, split, n desc",
            parameters,
            "concat_ws(', ', model_id, split, error_type), share, null, null, (n / share)::int",
        ),
    ]


def arithmetic_summary(model_id: str, asked_for: str | None = None) -> Summary:
    """The evaluation that the model's last run made or reused, which may not be `is_latest`."""
    name = model_id
    if asked_for not in (None, model_id):
        name = f"the champion {model_id}, standing in for {asked_for}, which is not certified"
    sql = """
        with evaluated as (from runs semi join arithmetic_accuracy using (run_id))
        select test_set, sum(n)::bigint as n, sum(correct) / sum(n) as accuracy,
            weighted_avg(difference_ratio, n) as difference_ratio
        from arithmetic_accuracy
        where run_id = (
            select evaluated.run_id from runs join evaluated using (input_hash)
            where runs.model_id = ? and runs.status = 'completed'
            order by runs.commit_number desc, evaluated.commit_number desc limit 1
        )
        group by all order by test_set
    """
    return Summary(
        f"Arithmetic accuracy: {name}",
        sql,
        [model_id],
        "test_set, accuracy, null, null, n",
        lambda row: "{accuracy:.1%} of {n} problems right in {test_set}, by {}.".format(
            name, **row
        ),
    )


def ablation_summary(model_ids: list[str], dataset: str, profile: str) -> Summary:
    """The studies made with these models' recipe; those of other recipes are not comparable."""
    sql = """
        with recipes as (
            select profile, encoder, recipe_hash from models where list_contains(?, model_id)
        ),
        lines as (
            from ablations semi join recipes using (profile, encoder, recipe_hash)
            where dataset = ? and split = 'dev' and facts = 'retrieved'
        ),
        by_steps as (
            select study, model_ids, map(list(steps), list(exe_acc)) as accuracy
            from lines group by all
        )
        select study, system, setting, seeds, exe_acc, exe_low, exe_high, prog_acc,
            accuracy['1'] as one_step, accuracy['2'] as two_steps, accuracy['3+'] as more_steps
        from lines join by_steps using (study, model_ids)
        where steps = 'all'
        order by study, system, try_cast(setting as int), setting
    """
    return Summary(
        f"Ablations: {dataset} dev, {profile}",
        sql,
        [model_ids, dataset],
        outcome=lambda row: _CELL.format_map(row | {"setting": row["setting"] or ""}),
    )


def sweep_summary(model_ids: list[str], dataset: str) -> Summary:
    sql = """
        select model_id, tag, learning_rate, seed, n, exe_acc, exe_low, exe_high
        from (select model_id, tag, learning_rate, seed from models)
        join latest_leaderboard using (model_id)
        where model_id in ? and dataset = ? and split = 'dev' and facts = 'retrieved'
        order by exe_acc desc
    """
    outcome = "{model_id}, at a rate of {learning_rate} and seed {seed}: {exe_acc:.1%}.".format_map
    bars = "model_id, exe_acc, exe_low, exe_high, n"
    return Summary(f"Sweep: {dataset} dev", sql, [model_ids or [""], dataset], bars, outcome)


def gate_summary() -> Summary:
    sql = """
        select model_id, champion_id, decision, dataset, verdict, exe_acc, champion_acc, p_value,
            note
        from gate_decisions where run_id in (select run_id from runs where parent_run_id = ?)
    """
    return Summary("Promotion: the gate's findings on dev", sql, [this_run_id()])


def quality_summary(dataset: str) -> Summary:
    sql = """
        select split, description, severity, success, checked, failed
        from data_quality where is_latest and dataset = ? order by success, split
    """
    return Summary(f"Data quality: {dataset}", sql, [dataset])


def nightly_summary() -> Summary:
    sql = """
        select model_id, test_set, n, accuracy, accuracy_change from nightly_trends
        where run_id in (select run_id from runs where parent_run_id = ?)
    """
    return Summary(
        "Nightly results",
        sql,
        [this_run_id()],
        outcome="{model_id}: {accuracy:.1%} of {n} right in {test_set}.".format_map,
    )


def answers_summary() -> Summary:
    sql = (
        "select question, answer, unit, confidence, reason from answers where run_id = ? limit 100"
    )
    return Summary(
        "Answers: the first 100 at most; all are in the `answers` view", sql, [this_run_id()]
    )


def stored_facts_summary() -> Summary:
    sql = """
        select file, company, form, count(*) as facts, count(concept) as with_concept
        from report_facts where run_id = ? group by all order by file
    """
    outcome = "Stored {facts:,} facts of {file}.".format_map
    return Summary("Facts stored", sql, [this_run_id()], outcome=outcome)


def publish(*summaries: Summary) -> None:
    """Log the results. Unless this run has a parent, also attach and show their tables."""
    is_root, watcher = flow_run.parent_flow_run_id is None, terminal.get()
    if is_root:
        publish_artifacts(summaries)
        if watcher:
            watcher.summaries.extend(summaries)
    for summary in summaries:
        if summary.outcome:
            rows = fetch(summary.sql, summary.parameters)
            if lines := [line for row in rows if (line := summary.outcome(row))]:
                get_run_logger().info("%s", "\n".join(lines))


@stage
def publish_artifacts(summaries: Sequence[Summary]) -> None:
    from finreason.warehouse.charts import svg_chart

    for own in summaries:
        rows = [
            {
                name: round(value, 4) if isinstance(value, float) else value
                for name, value in row.items()
            }
            for row in fetch(own.sql, own.parameters)
        ]
        if rows:
            create_table_artifact(rows, own.key, description=plain_text(own.title))
            if own.chart:
                chart = svg_chart(own.title, own.chart, own.sql, own.parameters)
                create_image_artifact(chart, f"{own.key.removesuffix('-accuracy')}-chart")
