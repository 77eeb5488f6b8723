"""Genes and candidates. Nothing here knows a learner, a table or a file."""
