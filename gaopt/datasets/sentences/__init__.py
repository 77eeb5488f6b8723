"""Corpora for tagging and parsing: column files, word/TAG text and the CoNLL formats."""
