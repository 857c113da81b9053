from datetime import date

import pytest

YEAR = "<x:startDate>2024-01-01</x:startDate><x:endDate>2024-12-31</x:endDate>"
DAY = "<x:instant>2024-12-31</x:instant>"
NAMESPACES = {
    "x": "http://www.xbrl.org/2003/instance",
    "money": "http://www.xbrl.org/2003/iso4217",
    "g": "http://fasb.org/us-gaap/2024",
    "d": "http://xbrl.sec.gov/dei/2024",
    "full": "https://xbrl.ifrs.org/taxonomy/2023-03-23/ifrs-full",
    "uk": "http://xbrl.frc.org.uk/fr/2023-01-01/core",
    "i": "http://www.xbrl.org/2013/inlineXBRL",
}


def member(axis, name):
    return f'<di:explicitMember dimension="{axis}">{name}</di:explicitMember>'


def tag(name, text, context="year", **more):
    more = {"unitRef": "money", "decimals": "0", "format": "ixt:num-dot-decimal"} | more
    attributes = " ".join(f'{key}="{value}"' for key, value in more.items())
    return (
        f'<i:nonFraction name="{name}" contextRef="{context}" {attributes}>{text}</i:nonFraction>'
    )


@pytest.fixture
def tagged(filing):
    """None of its prefixes is the usual one."""

    def read(*paragraphs, **contexts):
        declared = " ".join(f'xmlns:{prefix}="{own}"' for prefix, own in NAMESPACES.items())
        listed = "".join(
            f'<x:context id="{name}">{own}</x:context>'
            for name, own in ({"year": YEAR, "day": DAY} | contexts).items()
        )
        unit = '<x:unit id="money"><x:measure>money:GBP</x:measure></x:unit>'
        body = "".join(f"<p>{own}</p>" for own in ("It has 3 sites.", *paragraphs))
        header = f"<i:header><i:resources>{listed}{unit}</i:resources></i:header>"
        return filing(f"<html {declared}><body>{header}{body}</body></html>")

    return read


def meanings(read):
    return [(f.concept, f.entity, f.segment, f.value) for f in read.facts if f.tag]


@pytest.mark.parametrize("name", ["g:Revenues", "full:Revenue", "uk:TurnoverRevenue"])
def test_a_taxonomy_is_known_by_its_address(tagged, name):
    [fact] = (f for f in tagged(f"Takings came to £{tag(name, '1,200')}.").facts if f.tag)
    assert (fact.concept, fact.value, fact.unit) == ("revenue", 1200, "GBP")


def test_in_uk_accounts_the_group_has_the_member(tagged):
    group = YEAR + member("bus:GroupCompanyDataDimension", "bus:Consolidated")
    lines = [f"Profit was £{tag('uk:ProfitLoss', '42')}."]
    assert meanings(tagged(*lines)) == [("net_income", "group", None, 42)]
    lines += [f"Profit was £{tag('uk:ProfitLoss', '136', 'group')}."]
    assert meanings(tagged(*lines, group=group)) == [
        ("net_income", "parent", None, 42),
        ("net_income", "group", None, 136),
    ]


def test_a_member_can_make_the_concept(tagged):
    read = tagged(
        f"Creditors were £{tag('uk:Creditors', '180', 'soon')}.",
        f"Reserves were £{tag('uk:Equity', '269', 'kept')}.",
        soon=DAY + member("uk:MaturitiesOrExpirationPeriodsDimension", "uk:WithinOneYear"),
        kept=DAY + member("uk:EquityClassesDimension", "uk:RetainedEarningsAccumulatedLosses"),
    )
    assert meanings(read) == [
        ("current_liabilities", "group", None, 180),
        ("retained_earnings", "group", None, 269),
    ]


def test_of_duplicates_the_most_precise_counts(tagged):
    read = tagged(
        f"Sales were £{tag('g:Revenues', '9.1', scale=9, decimals=-8)} billion.",
        f"They were £{tag('g:Revenues', '9,116', scale=6, decimals=-6)} million.",
    )
    assert [value for *_, value in meanings(read)] == [9116e6, 9116e6]


def test_a_period_that_ends_at_midnight_ends_the_day_before(tagged):
    span = (
        "<x:startDate>2024-01-01T00:00:00</x:startDate><x:endDate>2025-01-01T00:00:00</x:endDate>"
    )
    fact = tagged(f"Sales were £{tag('g:Revenues', '90')}.", year=span).facts[-1]
    assert (fact.period_start, fact.period_end) == (date(2024, 1, 1), date(2024, 12, 31))


def test_a_nil_typed_member_still_makes_a_part(tagged):
    typed = '<di:typedMember dimension="g:RegionAxis"><g:r xsi:nil="true"/></di:typedMember>'
    read = tagged(f"Sales were £{tag('g:Revenues', '90')}.", year=YEAR + typed)
    assert meanings(read) == [("revenue", "group", "Region", 90)]


@pytest.mark.parametrize(
    ("text", "transformation", "value"),
    [
        ("twenty-one", "ixt-sec:numwordsen", 21),
        ("one hundred and five thousand", "ixt-sec:numwordsen", 105_000),
        ("no", "ixt-sec:numwordsen", 0),
        ("nil", "ixt:fixed-zero", 0),
        ("1.284,6", "ixt:num-comma-decimal", 1284.6),
        ("1 284,6", "ixt:numspacecomma", 1284.6),
        ("5 pounds 7 pence", "ixt:num-unit-decimal", 5.07),
    ],
)
def test_transformations(tagged, text, transformation, value):
    read = tagged(f"It was {tag('g:Revenues', text, format=transformation)} in all.")
    assert meanings(read) == [("revenue", "group", None, value)]


def test_a_name_that_is_continued(tagged):
    read = tagged(
        '<i:nonNumeric name="d:EntityRegistrantName" contextRef="year" continuedAt="rest">Harbor'
        "<i:exclude> Page 1</i:exclude></i:nonNumeric>",
        '<i:continuation id="rest" continuedAt="rest">Tools, Inc.</i:continuation>',
        f"Sales were £{tag('g:Revenues', '90')}.",
    )
    assert read.company == "Harbor Tools, Inc."
