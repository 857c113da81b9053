"""The learned parts of `ask`: a tagger of words, a ranker of readings, and the judge."""
