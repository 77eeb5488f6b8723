"""Metrics as tallies, intervals and significance tests."""
