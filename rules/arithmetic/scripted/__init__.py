"""Rule set 1, in which a script picks each rule and the network supplies the single-digit facts.

It is frozen. Release 1's checkpoints are run and recertified with it, and `--fast` uses it.
"""
