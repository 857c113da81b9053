"""MetaRuleGPT's symbolic side: rule records, test sets, the RefeedFormatter and the VeriGate.

Inference runs through `calculator` and `refeed`. Neither knows what any digit is worth, not even
zero, and neither imports `records`.
"""
