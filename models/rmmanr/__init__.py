"""RMMANR: Recall Mechanism and Multi-Head Attention for Numerical Reasoning."""
