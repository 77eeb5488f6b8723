"""Fitted learners as plain arrays, and how each is taken from its estimator."""
