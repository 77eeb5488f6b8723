"""Evolving formulas over a table's columns, to serve as further features."""
