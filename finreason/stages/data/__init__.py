"""Getting data ready: datasets, facts and rule records."""
