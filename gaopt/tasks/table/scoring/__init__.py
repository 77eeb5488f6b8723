"""Scoring a table's candidates on its folds."""
