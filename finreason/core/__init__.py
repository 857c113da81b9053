"""The shared words: pages, facts, quantities, examples, settings and errors."""
