"""Nested comparison of methods and learners, and the tests behind its verdict."""
