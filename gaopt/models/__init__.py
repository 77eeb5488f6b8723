"""Fitted models. They know nothing of tasks, candidates or data sets."""
