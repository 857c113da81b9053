from finreason.rules.arithmetic.scripted.records import rule_records
from finreason.rules.arithmetic.scripted.verigate import Rule, VeriGate


def test_there_are_about_twenty_thousand_records_with_one_output_each(table):
    assert 19_000 < len(rule_records()) == len(table) < 21_000
    assert {record.family for record in rule_records()} == {rule.family for rule in Rule}


def test_every_record_passes_the_gate(table):
    assert [
        window for window, output in table.items() if not VeriGate.accepts(window, output)
    ] == []
