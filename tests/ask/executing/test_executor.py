import json
from functools import partial

import pytest
from typer.testing import CliRunner

import finreason
from finreason.cli.app import app
from finreason.rules.arithmetic.engine import MetaRuleEngine

MILLION = 1e6


@pytest.mark.parametrize(
    ("query", "value", "unit"),
    [
        ("revenue", 1210 * MILLION, "$ million"),
        ('"net sales"', 1210 * MILLION, "$ million"),
        ('at("legal fees", 2023)', 20 * MILLION, "$ million"),
        ("prior(revenue, 2)", 1000 * MILLION, "$ million"),
        ('at(revenue, "year to December 2023")', 1100 * MILLION, "$ million"),
        ('at(opening(total_assets), "FY24")', 1800 * MILLION, "$ million"),
        ("average(inventory)", 175 * MILLION, "$ million"),
        ('revenue - of(revenue, "Garden")', 960 * MILLION, "$ million"),
        ('of(operating_margin, "Garden")', 56 / 250, "%"),
        ("revenue / days", 1210 * MILLION / 365, "$ million"),
        ("net_income / shares_diluted", 2.4, "$"),
        ("scale(revenue, billion)", 1210 * MILLION, "$ billion"),
        ("change(gross_margin)", 0.01, "%"),
        ("cagr(revenue, 2022, 2024)", 0.1, "%"),
        ("mean(by(net_income, years(3)))", 130 * MILLION, "$ million"),
        ("count(by(net_income > 0, years()))", 2, ""),
        ("interest_coverage", 350 / 30, ""),
        ("goodwill or inventory", 180 * MILLION, "$ million"),
        ('cash + optional("gold bullion")', 300 * MILLION, "$ million"),
        ('at(basis(revenue, "guidance", "high"), 2025)', 1400 * MILLION, "$ billion"),
        ('basis(revenue, "guidance")', 1350 * MILLION, "$ billion"),
        ('at(basis(growth(revenue), "guidance", "low"), 2025)', 1300 / 1210 - 1, "%"),
        ('sum(by("long-term debt maturities", years(2025, 2027)))', 350 * MILLION, "$ million"),
        ('sum(by(total_debt, years("next year", "2 years later")))', 175 * MILLION, "$ million"),
        ('growth(cell("Legal fees", "20"))', 20 / 340 - 1, "%"),
        ('guess("legal settlements with competitors")', 13 * MILLION, "$ million"),
        ("growth(revenue) > 10%", "no", ""),
        ("growth(revenue) >= 10%", "yes", ""),
        ("revenue > 1.2e9", "yes", ""),
        ("revenue <= 1.2e9", "no", ""),
    ],
)
def test_a_figure(alder, query, value, unit):
    answer = alder(query)
    assert (answer.value, answer.unit) == (pytest.approx(value), unit), answer.reason


@pytest.mark.parametrize(
    ("query", "entries"),
    [
        ('by(revenue, parts("segment"))', {"Hand Tools": 500, "Power Tools": 460, "Garden": 250}),
        ('by(revenue, parts("region"))', {"United States": 800, "Europe": 290, "Asia": 120}),
        ('top(by(operating_income, parts("segment")), 2)', {"Power Tools": 184, "Hand Tools": 150}),
        ('rank(by(revenue, parts("country")), 2)', {"Europe": 290}),
        ('by(revenue, parts("segment"), growth(revenue) > 21.5%)', {"Garden": 250}),
        ('by(change(revenue), among("Asia", "Europe"))', {"Asia": 30, "Europe": 30}),
        ("by(revenue, years())", {"2022": 1000, "2023": 1100, "2024": 1210}),
        (
            "at(by(inventory, parts()), 2023)",
            {"Raw materials": 70, "Work in process": 20, "Finished goods": 80},
        ),
        (
            "by(long_term_debt, maturities())",
            {"2025": 50, "2026": 125, "2027": 175, "Thereafter": 250},
        ),
    ],
)
def test_a_list_is_in_the_printed_scale_and_in_full(alder, query, entries):
    answer = alder(query)
    assert answer.answer == entries, answer.reason
    assert list(answer.answer) == list(entries)
    assert answer.value == {label: own * MILLION for label, own in entries.items()}


@pytest.mark.parametrize(
    ("query", "label"),
    [
        ('which(top(by(revenue, parts("segment"))))', "Hand Tools"),
        ('which(bottom(by(operating_income, parts("segment"))))', "Garden"),
        ('which(top(by(operating_margin, parts("segment"))))', "Power Tools"),
        ('which(by(change(revenue) > 0, parts("segment")))', "Power Tools; Garden"),
        ('which(by(change(revenue) < 0, parts("region")))', "none"),
        ("which(bottom(by(net_income, years())))", "2022"),
        ("which(top(list(inventory, receivables)))", "Accounts receivable"),
    ],
)
def test_which_gives_the_label_as_printed(alder, query, label):
    assert alder(query).answer == label


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("at(revenue, 2019)", "It has fiscal 2022, fiscal 2023, fiscal 2024"),
        ("at(revenue, 2025)", "for fiscal 2025"),  # guidance is not a result
        ("at(total_debt, 2026)", "for fiscal 2026"),  # nor is what falls due a balance
        ('at(revenue, "Q4 2024")', "for Q4"),
        ('of(revenue, "online")', "online revenue"),
        ('of(of(revenue, "Europe"), "Garden")', "Garden; Europe revenue"),
        ('by(of(revenue, "Europe"), parts("segment"))', "no breakdown"),
        ('by(revenue, parts("customer"))', "no breakdown"),
        ("mean(by(revenue, years(5)))", "fiscal 2020"),
        ('"legal fees" > 5%', "legal fees"),
        ('percent("legal fees")', "legal fees"),
        ("revenue - eps_diluted", "per share"),
        ("days_sales_outstanding / receivables", "divides a ratio by an amount"),
        ("current_assets + cash", "already includes"),
        ('revenue + of(revenue, "Garden")', "already includes"),
        ("sum(by(cash, years(2)))", "Balances at several dates"),
        ("sum(by(gross_margin, years(2)))", "Ratios of several periods"),
        ("opening(revenue)", "is a flow"),
        ("at(growth(net_income), 2023)", "not meaningful"),
        ("revenue / (cash - cash)", "divides by zero"),
        ("2 + 2", "names nothing"),
    ],
)
def test_it_declines_with_the_cause(alder, query, cause):
    answer = alder(query)
    assert (answer.answer, answer.query is None) == (None, False)
    assert cause in answer.reason


def test_a_decline_offers_figures_with_the_queries_that_get_them(alder):
    nearest = alder('"legal settlements with competitors"').nearest
    assert nearest[0].label == "Legal fees"
    assert [alder(own.query).value for own in nearest] == [own.value for own in nearest]


@pytest.mark.parametrize(
    ("query", "value", "note"),
    [
        ("closing(return_on_equity)", 4 * 480 / 10_000, "Annualised from 3 months"),
        ('at(return_on_assets, "six months")', 2 * 880 / 98_000, "Annualised from 6 months"),
        ("net_income / total_equity", 4 * 480 / 10_000, "Annualised from 3 months"),
        ("net_income / deposits", 480 / 90_000, "not annualised"),
        ("annualized(closing(return_on_equity))", 4 * 480 / 10_000, "Annualised"),
        ('growth(net_income, "previous quarter")', 480 / 400 - 1, "worked out from other periods"),
        ("change(deposits)", 3_200_000, "since the start of the year"),
    ],
)
def test_part_of_a_year_says_what_was_done(birch, query, value, note):
    answer = birch(query)
    assert answer.value == pytest.approx(value)
    assert note in " ".join(answer.notes)


def test_each_rung_of_a_ladder_is_its_own_in_the_middle_of_a_year(birch):
    rungs = {"Remainder of 2025": 40, "2026": 85, "2027": 0, "2028": 62, "Thereafter": 110}
    assert birch('by("lease payments", maturities())').answer == rungs
    assert birch('at("lease payments due", 2028)').answer == 62
    assert birch('at(cell("2028", "62"), "June 30, 2025")').answer == 62
    assert "no breakdown" in birch("by(total_debt, maturities())").reason
    assert birch("total_debt").answer is None


def test_a_year_earlier_is_not_the_start_of_the_year(birch):
    assert "Q2 of fiscal 2024" in birch('change(deposits, "previous year")').reason


def test_a_return_on_negative_equity_is_not_meaningful(company, alder):
    text = alder.paths[0].read_text().replace("| 1,200 | 960 |", "| (1,200) | (960) |")
    for query in ("return_on_equity", "net_income / equity", "debt_to_equity"):
        assert "not meaningful" in company(text)(query).reason


def test_a_failed_subtotal_is_said_by_every_answer_that_uses_it(company, alder):
    wrong = company(alder.paths[0].read_text().replace("| 484 |", "| 1,484 |"))
    for query in ("gross_profit", "change(gross_margin)", "by(gross_profit, years())"):
        assert [own for own in wrong(query).notes if own.startswith("Warning")], query
    assert wrong("at(gross_profit, 2023)").notes == alder("gross_profit").notes == ()


def test_a_total_that_is_not_printed_says_so(company, alder):
    lines = alder.paths[0].read_text().splitlines()
    without = company("\n".join(own for own in lines if not own.startswith("| Gross profit")))
    answer = without("gross_margin")
    assert answer.value == pytest.approx(0.4)
    assert "gross profit" in " ".join(answer.notes).lower()


def test_a_note_gives_an_earlier_year_only_if_it_agrees_with_the_statement(company, alder):
    note = "\n## Past\n\n(in millions)\n\n| | 2023 | 2022 |\n|---|---|---|\n| Inventories | {} |\n"
    text = alder.paths[0].read_text()
    assert company(text + note.format("$170 | $155"))("at(inventory, 2022)").answer == 155
    assert company(text + note.format("$31 | $29"))("at(inventory, 2022)").answer is None


def test_costs_printed_in_brackets_rank_by_their_size(company, alder):
    note = (
        "\n## Note 6. Research\n\nResearch and development, by kind (in millions):\n\n"
        "| | 2024 |\n|---|---|\n| Laboratories | (90) |\n| Trials | (31) |\n| Total | (121) |\n"
    )
    ask = company(alder.paths[0].read_text() + note)
    assert ask("top(by(research_and_development, parts()))").answer == {"Laboratories": 90}


def test_several_lines_of_cost_are_all_the_cost_of_revenue(company):
    ask = company(
        "## Income Statement\n\n($ in millions)\n\n| | 2024 |\n|---|---|\n| Revenue | 1,000 |\n"
        "| Cost of services | 250 |\n| Cost of equipment | 150 |\n| Depreciation | 100 |\n"
        "| Total operating expenses | 500 |\n| Operating income | 500 |\n| Net income | 400 |\n"
    )
    assert ask("gross_margin").value == 0.6


def test_a_growth_or_a_share_is_taken_as_printed_where_its_amounts_are_not(company, alder):
    more = company(
        alder.paths[0].read_text() + "\n## Sales mix\n\nPercentage of revenue by channel:\n\n"
        "| | 2024 | 2023 |\n|---|---|---|\n"
        "| Wholesale | 70% | 75% |\n| Online | 30% | 25% |\n| Total | 100% | 100% |\n"
        "\n## Key figures\n\n| | 2024 | 2023 |\n|---|---|---|\n| Order book growth | 7% | 4% |\n"
    )
    assert more('of(revenue, "online") / revenue').value == 0.3
    assert more('growth("order book")').value == 0.07
    assert more('of(revenue, "online")').answer is None


def test_a_named_query_may_be_a_list_a_label_or_a_condition(alder, tmp_path):
    (path := tmp_path / "formulas.toml").write_text(
        "[mix]\nformula = 'percent(by(revenue / whole(revenue), parts(\"segment\")))'\n"
        "[leader]\nformula = 'which(top(mix))'\n[is_profitable]\nformula = 'net_income > 0'\n"
        "[hen]\nformula = 'egg + cash'\n[egg]\nformula = 'prior(hen)'\n"
    )
    query = partial(finreason.Reasoner.load(formulas=path).query, alder.paths)
    assert query("at(mix, 2023)").value["Garden"] == pytest.approx(200 / 1100)
    assert query("leader").answer == "Hand Tools"
    assert query("which(by(is_profitable, years()))").answer == "2023; 2024"
    assert "uses itself" in query("hen").reason
    with pytest.raises(finreason.InputError, match="one figure"):
        query("mix + 1")


def test_the_command_and_its_python_twin_agree(alder):
    query, path = 'top(by(revenue, parts("segment")), 2)', str(alder.paths[0])
    printed = CliRunner().invoke(app, ["ask", path, "--query", query]).output
    assert "$500 million  Hand Tools\n$460 million  Power Tools\n" in printed
    assert "the 2 largest of revenue for each segment" in printed
    fields = json.loads(CliRunner().invoke(app, ["ask", path, "--query", query, "--json"]).output)
    answer = finreason.Reasoner.load().query(path, query)
    assert (fields["value"], fields["query"]) == (answer.value, query)
    with pytest.raises(finreason.InputError, match="money against a ratio"):
        finreason.Reasoner.load().query(path, "revenue > 5%")


def test_with_metarule_the_value_is_the_networks_too(alder, monkeypatch):
    reasoner = finreason.Reasoner.load(solver="metarule")
    assert reasoner.query(alder.paths, "cash / inventory").value == 1.66666666666667
    real = MetaRuleEngine.apply
    monkeypatch.setattr(MetaRuleEngine, "apply", lambda self, _, *sides: real(self, "add", *sides))
    assert reasoner.query(alder.paths, "cash - inventory").value == 480 * MILLION
