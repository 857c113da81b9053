from finreason.documents.facts.abbreviations import defined_abbreviations


def test_a_short_form_is_defined_by_the_words_whose_initials_it_is():
    texts = [
        "We report our funds from operations (\u201cFFO\u201d) and return on equity (ROE).",
        'Variable interest entities ("VIEs") of Alder Holdings (the "Company") in London (UK).',
        "Far from over (FFO).",
    ]
    assert defined_abbreviations(texts) == {
        "FFO": "funds from operations",
        "ROE": "return on equity",
        "VIE": "Variable interest entities",
    }
