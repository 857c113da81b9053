"""From a question and a document to an answer."""
