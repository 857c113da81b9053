"""Says which words of a question name figures."""
