"""From the words of a question to the queries that it may mean."""
