"""Corpora for tagging and parsing: column files, CoNLL-U and CoNLL-X."""
