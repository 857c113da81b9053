"""MetaRuleGPT's symbolic side: rule records, test sets, the RefeedFormatter and the VeriGate.

Inference runs through `refeed`, `expressions`, `decimals`, `columns` and `sheet`. None of those
knows what any digit is worth, not even zero, and none imports `records`.
"""
