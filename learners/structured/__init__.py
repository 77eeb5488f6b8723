"""Taggers and dependency parsers over feature templates. See docs/reference/sentences.md."""
