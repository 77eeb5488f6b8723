"""What users run: set data aside, search on the rest, and test."""
