"""MetaRuleGPT: the byte-level transformer, its training, its certificate and its controls."""
