"""The query language: what a question, a measure or a language model asks of a filing."""
