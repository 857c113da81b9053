"""The one training loop, for RMMANR and MetaRuleGPT alike."""
