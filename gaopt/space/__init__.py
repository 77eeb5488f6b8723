"""Genes, candidates, and the models that they stand for."""
