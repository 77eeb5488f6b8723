"""Builders that turn annotated corpora into rows: word senses and part-of-speech tags."""
