"""Answering files of users' questions."""
