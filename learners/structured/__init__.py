"""Taggers and dependency parsers over feature templates. docs/sentences.md has the method."""
