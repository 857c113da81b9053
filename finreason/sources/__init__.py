"""Readers for what comes from outside: public data sets, predictions and questions."""
