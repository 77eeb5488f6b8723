"""Folds, scores and workers: what turns candidates into fits."""
